// The words for an access that should not have been made.
#include <cstring>

#include "memory.hpp"
#include "scheduler.hpp"

namespace emu {
namespace {

constexpr std::uintptr_t NEAR = std::uintptr_t{256} << 20;  // further than any index into a graded input
constexpr std::uintptr_t NEAR_NULL = 1 << 20;

// Whether one of the kernel's arguments, or a member of one, points to host memory just before `address`.
bool comes_from_an_argument(const void* address) {
    const auto* bytes = reinterpret_cast<const char*>(running.kernel);
    for (std::size_t at = sizeof(CUkern_st); at + sizeof(void*) <= running.kernel->bytes;
         at += sizeof(void*)) {
        const char* word = nullptr;
        std::memcpy(static_cast<void*>(&word), bytes + at, sizeof word);
        const std::uintptr_t distance = static_cast<const char*>(address) - word;
        if (distance < NEAR && find_region(word) == nullptr) return true;
    }
    return false;
}

std::string describe_stray(const void* address) {
    if (reinterpret_cast<std::uintptr_t>(address) < NEAR_NULL) {
        return " used a null pointer, which is not device memory. Has cudaMalloc set this very pointer, and "
               "not a copy of it?";
    }
    if (kernel_is_running() && comes_from_an_argument(address)) {
        return " touched host memory, through a pointer or a reference among the kernel's arguments. Kernels "
               "need "
               "device memory: pass arrays that come from cudaMalloc, and all else by value.";
    }
    return " touched an address that is not device memory. Either an index is far out of bounds, or the "
           "pointer is the "
           "host's: copying an object to the GPU does not copy what it points to.";
}

std::string advise_on_overrun(const Region& region, std::ptrdiff_t offset, std::size_t bytes) {
    const auto size = static_cast<std::ptrdiff_t>(region.bytes);
    if (offset < 0) {
        return region.space == Space::Shared
                   ? "The index is negative. In a tile with a halo, a thread's own "
                     "cell lies one halo further in."
                   : "The index is negative. Check it and its guard, which must work in int: "
                     "threadIdx is unsigned, and an unsigned number is never below 0.";
    }
    if (region.space == Space::Shared && *region.name == 0) {
        return "Its size is the launch's third argument. That counts bytes, not elements, and must cover "
               "every index.";
    }
    if (region.pitch > 0 && offset >= size) {
        return "Its rows are " + std::to_string(region.pitch) +
               " bytes apart. A pitch counts bytes, so divide it by the size of an element before you index "
               "with it, and check the guard.";
    }
    if (offset < size) {
        return "The access is " + std::to_string(bytes) +
               " bytes wide, and reaches over the end. Wide accesses need rows that are padded to a multiple "
               "of "
               "that, or single elements at a row's end.";
    }
    return "Check the index and its guard.";
}

}  // namespace

std::string describe_bad_address(const void* address, std::size_t bytes) {
    const OutsideKernel outside;
    const Region* region = find_region(address);
    const std::string who = kernel_is_running() ? describe_thread() : "host code";
    if (region == nullptr) return who + describe_stray(address);
    if (region->space == Space::Freed) return who + " touched memory that was already freed.";
    if (!kernel_is_running()) {
        return "host code touched device memory. Only kernels can; use cudaMemcpy to reach it.";
    }
    if (region->space == Space::Shared && region->bytes == 0) {
        return who +
               " uses an extern __shared__ array, but the launch gives it no memory: the third argument is "
               "missing, as in <<<grid, block, bytes>>>.";
    }
    const std::ptrdiff_t offset = static_cast<const char*>(address) - region->begin;
    return who + " went out of bounds, at byte " + std::to_string(offset) + " of the " +
           std::to_string(region->bytes) + " bytes of " + region->describe() + ". " +
           advise_on_overrun(*region, offset, bytes);
}

}  // namespace emu
