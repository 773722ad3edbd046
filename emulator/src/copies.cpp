// cudaMemcpy and cudaMemset in all their forms. Every form is a case of the two-dimensional one.
#include <cstring>

#include "faults.hpp"
#include "memory.hpp"
#include "queue.hpp"

namespace emu {
namespace {

struct Rows {
    char* first;
    std::size_t pitch;
    Region* region;  // null for pageable memory

    Rows(const void* address, std::size_t row_pitch)
        : first(const_cast<char*>(static_cast<const char*>(address))),
          pitch(row_pitch),
          region(find_region(address)) {}

    bool is(Space space) const { return region != nullptr && region->space == space; }
    bool on_device() const { return is(Space::Device) || is(Space::Symbol) || is(Space::Managed); }
    bool fits(std::size_t row_bytes, std::size_t rows) const {
        if (first == nullptr || is(Space::Freed)) return false;
        return region == nullptr || region->holds(first, pitch * (rows - 1) + row_bytes);
    }
    char* row_to_write(std::size_t row, std::size_t row_bytes) const {
        if (region != nullptr) region->mark_written(first + row * pitch, row_bytes);
        return first + row * pitch;
    }
};

bool direction_fits(cudaMemcpyKind kind, const Rows& to, const Rows& from) {
    const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    return (!to_device || to.region != nullptr) && (!from_device || from.region != nullptr);
}

cudaError_t wait_if_queued(cudaError_t status) {
    if (status == cudaSuccess) finish_queue();
    return status;
}

}  // namespace
}  // namespace emu

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t row_bytes, std::size_t rows, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    using emu::Operation;
    if (!emu::is_valid(stream)) return emu::fail(cudaErrorInvalidResourceHandle);
    if (kind > cudaMemcpyDefault) return emu::fail(cudaErrorInvalidMemcpyDirection);
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    if (row_bytes > to_pitch || row_bytes > from_pitch) return emu::fail(cudaErrorInvalidPitchValue);
    const emu::Rows target(to, to_pitch), source(from, from_pitch);
    if (!target.fits(row_bytes, rows) || !source.fits(row_bytes, rows) ||
        !direction_fits(kind, target, source)) {
        return emu::fail(cudaErrorInvalidValue);
    }
    const Operation::Kind from_device = target.on_device() ? Operation::DeviceCopy : Operation::Download;
    const Operation::Kind from_host = target.on_device() ? Operation::Upload : Operation::HostCopy;
    emu::enqueue({source.on_device() ? from_device : from_host, row_bytes * rows}, [=](Operation&) {
        for (std::size_t row = 0; row < rows; ++row) {
            std::memmove(target.row_to_write(row, row_bytes), source.first + row * source.pitch, row_bytes);
        }
    });
    if (target.region == nullptr || source.region == nullptr) {
        emu::finish_queue();  // only pinned memory can wait
    }
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows, cudaMemcpyKind kind) {
    return emu::wait_if_queued(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t row_bytes, std::size_t rows,
                              cudaStream_t stream) {
    if (!emu::is_valid(stream)) return emu::fail(cudaErrorInvalidResourceHandle);
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    const emu::Rows target(to, pitch);
    if (target.region == nullptr || row_bytes > pitch || !target.fits(row_bytes, rows)) {
        return emu::fail(cudaErrorInvalidValue);
    }
    emu::enqueue({emu::Operation::Fill, row_bytes * rows}, [=](emu::Operation&) {
        for (std::size_t row = 0; row < rows; ++row) {
            std::memset(target.row_to_write(row, row_bytes), value, row_bytes);
        }
    });
    if (!target.is(emu::Space::Device)) emu::finish_queue();
    return cudaSuccess;
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t row_bytes, std::size_t rows) {
    return cudaMemset2DAsync(to, pitch, value, row_bytes, rows);
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
    return cudaMemsetAsync(to, value, bytes);
}
