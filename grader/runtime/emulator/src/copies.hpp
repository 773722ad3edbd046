// Every copy is a case of the two-dimensional one.
#pragma once

#include "emu/runtime_api.h"
#include "memory.hpp"

namespace emu {

// One end of a copy.
struct Rows {
    // The name of a __constant__ or __device__ variable means the host's one, unless `is_symbol`.
    Rows(const void* address, std::size_t row_pitch, bool is_symbol = false);

    bool is(Space space) const { return region != nullptr && region->space == space; }
    bool on_device() const { return is(Space::Device) || is(Space::Symbol) || is(Space::Managed); }

    char* first;
    std::size_t pitch;
    Region* region;  // null for pageable memory
};

// Without `stream` it is a call such as cudaMemcpy, which waits.
cudaError_t copy_rows(const Rows& to, const Rows& from, std::size_t row_bytes, std::size_t rows,
                      cudaMemcpyKind kind, const cudaStream_t* stream = nullptr);

}  // namespace emu
