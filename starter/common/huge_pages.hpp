// Where an Image gets its memory. A large one asks Linux for pages of 2 MB in place of 4 KB, because
// pinning memory for the GPU costs time for each page.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

template <typename T>
struct HugePageAllocator {
    using value_type = T;
    static constexpr std::size_t PAGE_BYTES = std::size_t{2} << 20;

    HugePageAllocator() = default;
    template <typename Other>
    explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

    static bool is_large(std::size_t count) { return count * sizeof(T) >= PAGE_BYTES; }
    static std::align_val_t alignment(std::size_t count) {
        return std::align_val_t{is_large(count) ? PAGE_BYTES : alignof(std::max_align_t)};
    }

    T* allocate(std::size_t count) {
        void* memory = operator new(count * sizeof(T), alignment(count));
        if (is_large(count)) madvise(memory, count * sizeof(T), MADV_HUGEPAGE);  // Linux may decline
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t count) { operator delete(memory, alignment(count)); }

    bool operator==(const HugePageAllocator& /*other*/) const { return true; }
    bool operator!=(const HugePageAllocator& /*other*/) const { return false; }
};
