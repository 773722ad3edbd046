// The calls for streams and events.
#include <memory>

#include "faults.hpp"
#include "queue.hpp"

struct CUevent_st {
    bool timed = true;
    int pending = 0;  // records still in the queue
    std::uint64_t time_ns = 0;
    emu::Clock point{};
};

namespace {

// Never destroyed: students' static objects may use them after main returns.
auto& events() {
    static auto& all = *new std::map<cudaEvent_t, std::shared_ptr<CUevent_st>>;
    return all;
}

bool is_live(cudaEvent_t event) {
    return events().count(event) > 0;
}

cudaError_t refuse_event() {
    return emu::fail(cudaErrorInvalidResourceHandle,
                     "the event has not been created, or is already destroyed.");
}

}  // namespace

using emu::is_valid;
using emu::refuse_stream;

cudaError_t cudaDeviceSynchronize() {
    emu::finish_queue();
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    *stream = emu::create_stream((flags & cudaStreamNonBlocking) == 0);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return emu::destroy_stream(stream) ? cudaSuccess : refuse_stream();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    if (!is_valid(stream)) return refuse_stream();
    emu::wait_for(emu::end_of(stream));
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    if (!is_valid(stream)) return refuse_stream();
    if (!is_live(event)) return refuse_event();
    if (event->point.empty() && emu::is_news(event, emu::Fault::StreamOrder)) {
        emu::report_fault(
            "this waits for an event that has not been recorded yet, which is to wait for nothing. "
            "Call cudaEventRecord first.",
            emu::Fault::StreamOrder);
    }
    emu::hold_back(stream, event->point);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    if (!is_valid(stream)) return refuse_stream();
    emu::enqueue(stream, [=] { function(data); });
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
    if (!is_valid(stream)) return refuse_stream();
    emu::enqueue(stream, [=] { function(stream, cudaSuccess, data); });
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    const auto owner = std::make_shared<CUevent_st>();
    owner->timed = (flags & cudaEventDisableTiming) == 0;
    *event = owner.get();
    events()[*event] = owner;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return events().erase(event) > 0 ? cudaSuccess : refuse_event();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    if (!is_valid(stream)) return refuse_stream();
    if (!is_live(event)) return refuse_event();
    ++event->pending;
    emu::enqueue(stream, [owner = events()[event]] {
        --owner->pending;
        owner->time_ns = emu::now_ns();
    });
    event->point = emu::end_of(stream);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    if (!is_live(event)) return refuse_event();
    emu::wait_for(emu::Clock(event->point));
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
    if (!is_live(start) || !is_live(stop)) return refuse_event();
    if (!start->timed || !stop->timed || start->point.empty() || stop->point.empty()) {
        return emu::fail(cudaErrorInvalidResourceHandle,
                         "both events must have been recorded, and created without cudaEventDisableTiming.");
    }
    if (stop->pending > 0) return cudaErrorNotReady;
    emu::wait_for(emu::Clock(start->point));  // recorded in another stream, it has long been reached on a GPU
    *ms = static_cast<float>(static_cast<std::int64_t>(stop->time_ns - start->time_ns)) * 1e-6f;
    return cudaSuccess;
}
