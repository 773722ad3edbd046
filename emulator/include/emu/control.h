// What the grader may see and steer. Students' code has no use for it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vector_types.h"

namespace emu {

// The order in which blocks, and the threads of a block, take their turns.
enum class ThreadOrder { Forward, Reverse, Shuffled };
void set_thread_order(ThreadOrder order);

struct Operation {
    enum Kind { Kernel, Upload, Download, DeviceCopy, Fill, HostCopy } kind;
    std::size_t bytes = 0;  // moved, or for a kernel its shared memory
    const char* name = "";
    dim3 grid{}, block{};
    std::uint64_t start_ns = 0, end_ns = 0;
};
// Called after each kernel, copy and fill.
extern void (*operation_listener)(const Operation&);

}  // namespace emu
