// The checked build's view of every load and store of the student's code.
//
// AddressSanitizer is told to call a function for each access, and the linker sends those calls here
// first. ASan still guards stacks, globals and the host's heap. This file adds what only CUDA has: which
// side may touch which memory, reads of device memory that nothing wrote, and races on shared memory.
#include <algorithm>
#include <set>

#include "emu/threads.h"
#include "src/faults.hpp"
#include "src/memory.hpp"
#include "src/scheduler.hpp"

extern "C" char __executable_start, _end;

namespace emu {
namespace {

constexpr std::size_t MOST_REPORTS = 8;

// A faulty line is reported once, not once for each thread. Many faults of one kind hide none of another.
bool is_news(void* pc, Fault::Kind kind) {
    static std::set<void*> reported[Fault::Limit];
    return reported[kind].size() < MOST_REPORTS && reported[kind].insert(pc).second;
}

// True unless a barrier, or a meeting of their common warp, lies between `earlier` and the running thread.
bool is_unordered(const Access& earlier) {
    if (earlier.barrier != running.barrier) return false;
    return earlier.thread / warpSize != running.thread / warpSize ||
           earlier.warp_meeting == running.warp_meeting;
}

void check_race(Region& region, std::size_t offset, std::size_t bytes, bool is_write, void* pc) {
    if (region.reads.empty()) {
        region.reads.resize(region.capacity);
        region.writes.resize(region.capacity);
    }
    const Access access{running.barrier, running.warp_meeting, running.thread, pc};
    for (std::size_t byte = offset; byte < offset + bytes; ++byte) {
        const Access& other = is_write ? region.reads[byte] : region.writes[byte];
        if (other.thread != running.thread && is_unordered(other) &&
            is_news(is_write ? other.pc : pc, Fault::Race)) {
            report_fault("a race on shared memory: this line " + std::string(is_write ? "writes" : "reads") +
                             " what another thread " + (is_write ? "reads" : "writes") + " at " +
                             source_line(other.pc) +
                             ", with no barrier between them. Put __syncthreads() there.",
                         Fault::Race);
        }
        // Of the readers since the last barrier, the first is enough: every later writer meets it.
        if (is_write) {
            region.writes[byte] = access;
        } else if (!is_unordered(region.reads[byte])) {
            region.reads[byte] = access;
        }
    }
}

// A kernel's memcpy passes no check, so a byte counts as unwritten only while it still holds the poison.
bool is_unwritten(const Region& region, std::size_t offset, std::size_t bytes) {
    for (std::size_t byte = offset; byte < offset + bytes; ++byte) {
        if (region.written[byte] || static_cast<unsigned char>(region.begin[byte]) != DEVICE_POISON) {
            return false;
        }
    }
    return true;
}

// A wide load counts if any of its words does.
bool reaches_unwritten(const Region& region, std::size_t offset, std::size_t bytes) {
    constexpr std::size_t WORD = 4;
    for (std::size_t at = 0; at < bytes; at += WORD) {
        if (is_unwritten(region, offset + at, std::min(WORD, bytes - at))) return true;
    }
    return false;
}

void check_region(Region& region, const char* address, std::size_t bytes, bool is_write, void* pc) {
    if (region.space == Space::Freed) die_of_fault(describe_bad_address(address));
    if (!region.holds(address, bytes)) {
        if (is_news(pc, Fault::MemoryError)) report_fault(describe_bad_address(address));
        return;
    }
    const std::size_t offset = address - region.begin;
    if (region.space == Space::Shared) check_race(region, offset, bytes, is_write, pc);
    if (is_write) {
        region.mark_written(address, bytes);
    } else if (region.space == Space::Device && reaches_unwritten(region, offset, bytes) &&
               is_news(pc, Fault::Unwritten)) {
        report_fault(describe_thread() + " read device memory that nothing has written, at byte " +
                         std::to_string(offset) + " of " + std::to_string(region.bytes) +
                         ". Upload or cudaMemset it first.",
                     Fault::Unwritten);
    }
}

// Returns whether ASan should look at the access as well.
bool check_access(const char* address, std::size_t bytes, bool is_write, void* pc) {
    if (!running.in_student_code) return true;  // host code: device memory is closed to it anyway
    if (address >= &__executable_start && address < &_end) return true;
    if (running.fiber->stack_holds(address)) return true;
    if (static_cast<std::size_t>(address - reinterpret_cast<const char*>(running.kernel)) <
        running.kernel->bytes) {
        return false;
    }

    const OutsideKernel outside;
    static Region* recent = nullptr;
    static std::uint64_t recent_block = 0;
    if (recent == nullptr || recent_block != running.block || !recent->holds(address, bytes)) {
        recent = find_region(address);
        recent_block = running.block;
    }
    if (recent == nullptr) die_of_fault(describe_bad_address(address));
    check_region(*recent, address, bytes, is_write, pc);
    return false;
}

}  // namespace

bool checks_every_access() {
    return true;
}

void note_atomic(void* address, std::size_t bytes) {
    const OutsideKernel outside;
    Region* region = find_region(address);
    void* pc = __builtin_return_address(0);
    if (region == nullptr || (region->space == Space::Shared && region->holds(address, bytes))) return;
    check_region(*region, static_cast<char*>(address), bytes, false, pc);
    check_region(*region, static_cast<char*>(address), bytes, true, pc);
}

}  // namespace emu

// clang-format off
#define EMU_HOOK(name, bytes, is_write, parameters, arguments)                                 \
    extern "C" void __real___asan_##name parameters;                                           \
    extern "C" void __wrap___asan_##name parameters {                                          \
        if (emu::check_access(address, bytes, is_write, __builtin_return_address(0))) {        \
            __real___asan_##name arguments;                                                    \
        }                                                                                      \
    }
#define EMU_HOOKS(bytes)                                                   \
    EMU_HOOK(load##bytes, bytes, false, (const char* address), (address))  \
    EMU_HOOK(store##bytes, bytes, true, (const char* address), (address))
EMU_HOOKS(1) EMU_HOOKS(2) EMU_HOOKS(4) EMU_HOOKS(8) EMU_HOOKS(16)
EMU_HOOK(loadN, size, false, (const char* address, std::size_t size), (address, size))
EMU_HOOK(storeN, size, true, (const char* address, std::size_t size), (address, size))

// The grader counts leaks of device memory itself, and ASan's fake stacks know nothing of fibers. A site may
// preload a library into every process.
extern "C" const char* __asan_default_options() { return "detect_leaks=0:detect_stack_use_after_return=0:quarantine_size_mb=16:verify_asan_link_order=0"; }
// clang-format on
