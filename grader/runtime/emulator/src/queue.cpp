#include "queue.hpp"

#include <chrono>
#include <deque>
#include <memory>
#include <optional>

#include "faults.hpp"
#include "footprint.hpp"

namespace emu {
namespace {

struct Work {
    std::uint64_t stream, number;
    Clock after;
    std::optional<Operation> operation;
    std::function<void(Operation&)> run;
    std::vector<HostRange> host_ranges;
    Origin origin{};
    Footprint touched{};

    bool comes_before(const Clock& point) const {
        const auto known = point.find(stream);
        return known != point.end() && known->second >= number;
    }
};

}  // namespace
}  // namespace emu

struct CUstream_st {
    std::uint64_t id;
    bool is_blocking;  // it and the default stream wait for each other
    bool is_destroyed = false;
    emu::Clock end{};
    std::deque<emu::Work> pending{};
};

namespace emu {

void (*operation_listener)(const Operation&) = nullptr;
Footprint* footprint = nullptr;
ThreadOrder thread_order = ThreadOrder::Forward;

namespace {

constexpr std::uint64_t DEFAULT_STREAM = 0, PER_THREAD_STREAM = 1;

struct Queue {
    std::map<std::uint64_t, CUstream_st> streams = {{DEFAULT_STREAM, {DEFAULT_STREAM, true}},
                                                    {PER_THREAD_STREAM, {PER_THREAD_STREAM, true}}};
    Clock host;              // what the host has waited for
    std::vector<Work> done;  // beside which other work could have run
    std::uint64_t count = PER_THREAD_STREAM;
    std::size_t host_ranges = 0;  // of the pending work
    bool is_running = false;
};

// Never destroyed: students' static objects may use it after main returns.
Queue& queue() {
    static auto& only = *new Queue;
    return only;
}

CUstream_st& stream_of(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy) return queue().streams.at(DEFAULT_STREAM);
    return handle == cudaStreamPerThread ? queue().streams.at(PER_THREAD_STREAM) : *handle;
}

void join(Clock& clock, const Clock& other) {
    for (const auto& [stream, number] : other) clock[stream] = std::max(clock[stream], number);
}

void push(cudaStream_t handle, Work work) {
    allow_host_threads(2);  // one may wait for the other
    CUstream_st& stream = stream_of(handle);
    work.stream = stream.id;
    work.number = ++queue().count;
    stream.end = work.after = end_of(handle);
    stream.end[stream.id] = work.number;
    queue().host_ranges += work.host_ranges.size();
    stream.pending.push_back(std::move(work));
}

constexpr const char* NAMES[] = {"kernel", "upload", "download", "copy", "memset", "copy"};

const char* name_of(const Work& work) {
    return work.operation ? NAMES[work.operation->kind] : "work";
}

std::string describe(const Work& work) {
    return std::string("the ") + name_of(work) + at_line(work.origin.line());
}

bool has_a_rival(const Work& work) {
    const auto is_rival = [&](const auto& entry) {
        const std::deque<Work>& pending = entry.second.pending;
        return !pending.empty() && !work.comes_before(pending.front().after);
    };
    return std::any_of(queue().streams.begin(), queue().streams.end(), is_rival) ||
           std::any_of(queue().done.begin(), queue().done.end(),
                       [&](const Work& earlier) { return !earlier.comes_before(work.after); });
}

void report_missing_order(const Work& one, const Work& other) {
    const Work &first = one.number < other.number ? one : other, &second = &first == &one ? other : one;
    const bool needs_it = second.touched.reads_from(first.touched);
    if (!needs_it && !first.touched.reads_from(second.touched) &&
        !second.touched.writes_over(first.touched)) {
        return;
    }
    const char* verb = needs_it ? " reads what " : " writes memory that ";
    if (!is_news(verb, Fault::StreamOrder)) return;
    report_fault(std::string("this ") + name_of(second) + verb + describe(first) +
                     (needs_it ? " writes" : " uses") +
                     ", but they are in different streams, and nothing makes the one wait for the other. Put "
                     "them into one stream, or record an event after the work that must come first, and wait "
                     "for it with cudaStreamWaitEvent.",
                 Fault::StreamOrder, second.origin.line());
}

void perform(Work work) {
    queue().host_ranges -= work.host_ranges.size();
    Operation operation = work.operation.value_or(Operation{});
    const bool is_watched = work.operation && has_a_rival(work);
    footprint = is_watched ? &work.touched : nullptr;
    operation.start_ns = now_ns();
    work.run(operation);
    operation.end_ns = now_ns();
    footprint = nullptr;
    if (work.operation && operation_listener != nullptr) operation_listener(operation);
    if (!is_watched) return;

    constexpr std::size_t MOST_KEPT = 256;
    for (const Work& earlier : queue().done) {
        if (!earlier.comes_before(work.after)) report_missing_order(earlier, work);
    }
    work.run = nullptr;
    if (queue().done.size() < MOST_KEPT) queue().done.push_back(std::move(work));
}

// Runs all that comes before `point`, a stream at a time. By default the stream with the newest work goes
// first.
void reach(const Clock& point) {
    std::vector<std::pair<std::uint64_t, CUstream_st*>> turns;
    for (auto& [id, stream] : queue().streams) {
        if (!stream.pending.empty() && stream.pending.front().comes_before(point)) {
            turns.emplace_back(point.at(id), &stream);
        }
    }
    std::sort(turns.begin(), turns.end());
    if (thread_order != ThreadOrder::Reverse) std::reverse(turns.begin(), turns.end());
    if (thread_order == ThreadOrder::Shuffled && turns.size() > 2) {
        std::rotate(turns.begin(), turns.begin() + 1, turns.end());
    }
    for (const auto& [number, stream] : turns) {
        while (!stream->pending.empty() && stream->pending.front().number <= number) {
            Work work = std::move(stream->pending.front());
            stream->pending.pop_front();
            reach(work.after);
            perform(std::move(work));
        }
    }
}

Clock end_of_all() {
    Clock end;
    for (const auto& [id, stream] : queue().streams) join(end, stream.end);
    return end;
}

// Once the host has waited for everything, no earlier order matters any more.
void forget_the_past() {
    const Clock end = end_of_all();
    if (std::any_of(end.begin(), end.end(),
                    [](const auto& last) { return queue().host[last.first] < last.second; })) {
        return;
    }
    queue().host.clear();
    queue().done.clear();
    for (auto entry = queue().streams.begin(); entry != queue().streams.end();) {
        entry->second.end.clear();
        entry = entry->second.is_destroyed ? queue().streams.erase(entry) : std::next(entry);
    }
}

}  // namespace

std::uint64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void set_thread_order(ThreadOrder order) {
    thread_order = order;
}

cudaStream_t create_stream(bool is_blocking) {
    const std::uint64_t id = ++queue().count;
    return &queue().streams.emplace(id, CUstream_st{id, is_blocking}).first->second;
}

bool destroy_stream(cudaStream_t stream) {
    if (!is_valid(stream) || stream_of(stream).id <= PER_THREAD_STREAM) return false;
    return stream->is_destroyed = true;
}

bool is_valid(cudaStream_t stream) {
    return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread ||
           std::any_of(queue().streams.begin(), queue().streams.end(),
                       [&](const auto& entry) { return &entry.second == stream && !stream->is_destroyed; });
}

cudaError_t refuse_stream() {
    return fail(cudaErrorInvalidResourceHandle, "the stream has not been created, or is already destroyed.");
}

Clock end_of(cudaStream_t stream) {
    const CUstream_st& own = stream_of(stream);
    Clock end = queue().host;
    for (const auto& [id, other] : queue().streams) {
        const bool one_is_default = id == DEFAULT_STREAM || own.id == DEFAULT_STREAM;
        if (id == own.id || (one_is_default && own.is_blocking && other.is_blocking)) join(end, other.end);
    }
    return end;
}

void enqueue(cudaStream_t stream, const Operation& operation, std::function<void(Operation&)> work,
             std::vector<HostRange> host_ranges) {
    push(stream, {0, 0, {}, operation, std::move(work), std::move(host_ranges)});
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
    push(stream, {0, 0, {}, std::nullopt, [run = std::move(work)](Operation&) { run(); }, {}});
}

void hold_back(cudaStream_t stream, const Clock& point) {
    join(stream_of(stream).end, point);
}

void wait_for(const Clock& point) {
    if (queue().is_running) return;
    queue().is_running = true;
    open_device_memory(true);
    reach(thread_order == ThreadOrder::Shuffled ? end_of_all() : point);  // work may also run early
    open_device_memory(false);
    queue().is_running = false;
    join(queue().host, point);
    forget_the_past();
}

void finish_queue() {
    wait_for(end_of_all());
}

bool queue_is_running() {
    return queue().is_running;
}

void check_host_against_queue(const char* address, std::size_t bytes, bool is_write, void* pc) {
    if (queue().host_ranges == 0 || find_region(address) == nullptr) return;
    for (const auto& [id, stream] : queue().streams) {
        for (const Work& work : stream.pending) {
            const auto is_hit = [&](const HostRange& range) {
                return (is_write || range.is_written) && address < range.begin + range.bytes &&
                       range.begin < address + bytes;
            };
            if (std::none_of(work.host_ranges.begin(), work.host_ranges.end(), is_hit) ||
                !is_news(pc, Fault::StreamOrder)) {
                continue;
            }
            report_fault(
                std::string("host code ") + (is_write ? "writes" : "reads") + " this memory before " +
                    describe(work) +
                    " has ended. That is asynchronous: the call returns at once. Wait for it first, with "
                    "cudaStreamSynchronize or cudaDeviceSynchronize.",
                Fault::StreamOrder, source_line(pc));
        }
    }
}

}  // namespace emu
