#include "scheduler.hpp"

#include <array>

#include "emu/threads.h"
#include "faults.hpp"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace emu {

Running running;

namespace {

enum class State { Ready, AtBarrier, AtWarpMeeting, Done };

struct Thread {
    State state = State::Ready;
    Fiber* fiber = nullptr;  // only from its first turn until it ends
    int barrier_line = 0;
    unsigned mask = 0;
    std::uint64_t value = 0;
};

struct Warp {
    std::array<std::uint64_t, warpSize> values{};
    std::uint32_t meetings = 0;
};

constexpr int MAX_THREADS = 1024;
std::array<Thread, MAX_THREADS> threads;
std::array<Warp, MAX_THREADS / warpSize> warps;
int thread_count = 0;
BarrierVotes votes;
std::array<Fiber*, MAX_THREADS> idle_fibers;
int idle_count = 0;

void wait_as(State state) {
    const OutsideKernel outside;
    Thread& thread = threads[running.thread];
    thread.state = state;
    thread.fiber->suspend();
}

void fiber_body() {
    for (;;) {
        running.in_student_code = true;
        running.kernel->run_thread();
        wait_as(State::Done);
    }
}

void give_turn(int index) {
    Thread& thread = threads[index];
    if (thread.fiber == nullptr) {
        thread.fiber = idle_count > 0 ? idle_fibers[--idle_count] : new Fiber(fiber_body);
    }
    threadIdx = unflatten(index, blockDim);
    running.thread = index;
    running.fiber = thread.fiber;
    running.warp_meeting = warps[index / warpSize].meetings;
    thread.fiber->resume();
    if (thread.state == State::Done) idle_fibers[idle_count++] = thread.fiber;
}

// Lets every meeting of this warp go on whose lanes have all come. Lanes that have ended are not awaited.
bool release_warp(int first) {
    const int lanes = std::min(warpSize, thread_count - first);
    Thread* lane = &threads[first];
    bool released = false;
    for (int leader = 0; leader < lanes; ++leader) {
        if (lane[leader].state != State::AtWarpMeeting) continue;
        const unsigned mask = lane[leader].mask;
        unsigned alive = 0, present = 0;
        for (int i = 0; i < lanes; ++i) {
            if (lane[i].state != State::Done) alive |= 1U << i;
            if (lane[i].state == State::AtWarpMeeting && lane[i].mask == mask) present |= 1U << i;
        }
        if ((mask & alive & ~present) != 0) continue;
        for (int i = 0; i < lanes; ++i) {
            if ((present >> i & 1) == 0) continue;
            warps[first / warpSize].values[i] = lane[i].value;
            lane[i].mask = present;
            lane[i].state = State::Ready;
        }
        ++warps[first / warpSize].meetings;
        released = true;
    }
    return released;
}

// Returns false when every thread has ended. As on the GPU, a barrier does not await those that have.
bool release_barrier() {
    votes = {};
    int line = 0;
    for (int i = 0; i < thread_count; ++i) {
        Thread& thread = threads[i];
        if (thread.state == State::Done) continue;
        if (thread.state == State::AtWarpMeeting) {
            die_of_fault(std::string("kernel ") + running.kernel_name +
                             " hangs: a warp operation waits for lanes of its mask that never reach it.",
                         Fault::Barrier);
        }
        if (line != 0 && line != thread.barrier_line) {
            die_of_fault("threads of one block wait at different barriers, on lines " + std::to_string(line) +
                             " and " + std::to_string(thread.barrier_line) +
                             ". All must reach the same __syncthreads().",
                         Fault::Barrier);
        }
        line = thread.barrier_line;
        votes.yes += static_cast<int>(thread.value);
        ++votes.all;
        thread.state = State::Ready;
    }
    ++running.barrier;
    return votes.all > 0;
}

}  // namespace

void run_block(const std::vector<unsigned>& order) {
    thread_count = static_cast<int>(order.size());
    std::fill_n(threads.begin(), thread_count, Thread{});
    ++running.block;
    ++running.barrier;
    for (bool more = true; more;) {
        for (const unsigned index : order) {
            if (threads[index].state == State::Ready) give_turn(static_cast<int>(index));
        }
        more = false;
        for (int first = 0; first < thread_count; first += warpSize) more |= release_warp(first);
        more = more || release_barrier();
    }
}

std::string describe_thread() {
    const auto text = [](uint3 v) {
        return "(" + std::to_string(v.x) + ", " + std::to_string(v.y) + ", " + std::to_string(v.z) + ")";
    };
    return "thread " + text(threadIdx) + " of block " + text(blockIdx);
}

BarrierVotes barrier(bool vote, int line) {
    threads[running.thread].value = vote ? 1 : 0;
    threads[running.thread].barrier_line = line;
    wait_as(State::AtBarrier);
    return votes;
}

WarpMeeting meet_warp(unsigned mask, std::uint64_t value) {
    Thread& thread = threads[running.thread];
    thread.mask = mask;
    thread.value = value;
    wait_as(State::AtWarpMeeting);
    return {warps[running.thread / warpSize].values.data(), thread.mask, running.thread % warpSize};
}

std::uint64_t shuffle_bits(unsigned mask, std::uint64_t bits, int width, char mode, int argument) {
    const WarpMeeting meeting = meet_warp(mask, bits);
    const int first = meeting.own_lane / width * width;
    int source = first + (argument & (width - 1));
    if (mode == '-') source = meeting.own_lane - argument;
    if (mode == '+') source = meeting.own_lane + argument;
    if (mode == '^') source = meeting.own_lane ^ argument;
    if (source >= first + width || source < (mode == '^' ? 0 : first)) return bits;
    return (meeting.lanes >> source & 1) != 0 ? meeting.values[source]
                                              : ~std::uint64_t{0};  // undefined on a GPU
}

unsigned ballot(unsigned mask, bool vote) {
    const WarpMeeting meeting = meet_warp(mask, vote ? 1 : 0);
    unsigned result = 0;
    for (int lane = 0; lane < warpSize; ++lane) {
        result |= static_cast<unsigned>(meeting.values[lane] & 1) << lane;
    }
    return result & meeting.lanes;
}

void trap() {
    die_of_fault(describe_thread() + " called __trap().");
}

}  // namespace emu
