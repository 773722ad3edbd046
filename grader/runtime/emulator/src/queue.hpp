// The streams. Nothing in them runs until the host waits, and then only what CUDA promises to have run by
// then, with each stream as far ahead of the others as it may be. So a forgotten wait gives a wrong result.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "emu/control.h"
#include "emu/runtime_api.h"

namespace emu {

// For each stream, the number of its last piece of work that is known to come before some point.
using Clock = std::map<std::uint64_t, std::uint64_t>;

// Memory that host code can reach, and must leave alone until the work is done.
struct HostRange {
    const char* begin;
    std::size_t bytes;
    bool is_written;
};

cudaStream_t create_stream(bool is_blocking);
bool destroy_stream(cudaStream_t stream);
bool is_valid(cudaStream_t stream);
cudaError_t refuse_stream();

// `work` may complete the description that the listener then gets.
void enqueue(cudaStream_t stream, const Operation& operation, std::function<void(Operation&)> work,
             std::vector<HostRange> host_ranges = {});

// Work of which no trace is kept.
void enqueue(cudaStream_t stream, std::function<void()> work);

// The point after all that is in the stream now.
Clock end_of(cudaStream_t stream);

// Makes the stream's later work wait, or the host.
void hold_back(cudaStream_t stream, const Clock& point);
void wait_for(const Clock& point);
void finish_queue();

bool queue_is_running();

// Says so if host code touches memory that queued work has yet to use.
void check_host_against_queue(const char* address, std::size_t bytes, bool is_write, void* pc);

extern ThreadOrder thread_order;
std::uint64_t now_ns();

}  // namespace emu
