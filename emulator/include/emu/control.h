// What the grader may see and steer. Students' code has no use for it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vector_types.h"

namespace emu {

// The order in which blocks, and the threads of a block, take their turns.
enum class ThreadOrder { Forward, Reverse, Shuffled };
void set_thread_order(ThreadOrder order);

// Called for each allocation, after it has been poisoned.
extern void (*allocation_listener)(char* memory, std::size_t bytes);

// A mistake of the student's code, or something valid that the emulator cannot do.
struct Fault {
    enum Kind { MemoryError, Race, Unwritten, Barrier, Limit } kind;
    const char* place;  // "file:line", or empty
    const char* text;
};
// Called for each, besides the line on standard error.
extern void (*fault_listener)(const Fault&);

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
