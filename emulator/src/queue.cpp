#include "queue.hpp"

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "faults.hpp"
#include "memory.hpp"

struct CUstream_st {};

struct CUevent_st {
    bool timed = true;
    int pending = 0;  // records still in the queue
    std::uint64_t time_ns = 0;
};

namespace emu {

void (*operation_listener)(const Operation&) = nullptr;

namespace {

struct Queue {
    std::deque<std::function<void()>> work;
    std::set<cudaStream_t> streams;
    std::map<cudaEvent_t, std::shared_ptr<CUevent_st>> events;
};

// Never destroyed: students' static objects may use it after main returns.
Queue& queue() {
    static auto& only = *new Queue;
    return only;
}

std::uint64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool is_live(cudaEvent_t event) {
    return queue().events.count(event) > 0;
}

cudaError_t handle_status(bool valid) {
    return valid ? cudaSuccess : fail(cudaErrorInvalidResourceHandle);
}

}  // namespace

bool is_valid(cudaStream_t stream) {
    return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread ||
           queue().streams.count(stream) > 0;
}

void enqueue(const Operation& operation, std::function<void(Operation&)> work) {
    queue().work.emplace_back([done = operation, run = std::move(work)]() mutable {
        done.start_ns = now_ns();
        run(done);
        done.end_ns = now_ns();
        if (operation_listener != nullptr) operation_listener(done);
    });
}

void finish_queue() {
    if (queue().work.empty()) return;
    open_device_memory(true);
    for (auto& work = queue().work; !work.empty(); work.pop_front()) work.front()();
    open_device_memory(false);
}

}  // namespace emu

using emu::handle_status;
using emu::is_live;
using emu::is_valid;
using emu::queue;

cudaError_t cudaDeviceSynchronize() {
    emu::finish_queue();
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    *stream = *queue().streams.insert(new CUstream_st).first;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    return cudaStreamCreate(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    const bool known = queue().streams.erase(stream) > 0;
    if (known) delete stream;
    return handle_status(known);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    emu::finish_queue();
    return handle_status(is_valid(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return handle_status(is_valid(stream) && is_live(event));  // one queue is already in order
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    const auto owner = std::make_shared<CUevent_st>();
    owner->timed = (flags & cudaEventDisableTiming) == 0;
    *event = owner.get();
    queue().events[*event] = owner;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return handle_status(queue().events.erase(event) > 0);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    if (!is_live(event) || !is_valid(stream)) return handle_status(false);
    ++event->pending;
    queue().work.emplace_back([owner = queue().events[event]] {
        --owner->pending;
        owner->time_ns = emu::now_ns();
    });
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    emu::finish_queue();
    return handle_status(is_live(event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
    if (!is_live(start) || !is_live(stop) || !start->timed || !stop->timed) return handle_status(false);
    if (start->pending > 0 || stop->pending > 0) return cudaErrorNotReady;
    if (start->time_ns == 0 || stop->time_ns == 0) return handle_status(false);
    *ms = static_cast<float>(static_cast<std::int64_t>(stop->time_ns - start->time_ns)) * 1e-6f;
    return cudaSuccess;
}
