// The overloads that CUDA's C++ header adds.
#pragma once

#include <type_traits>

#include "launch.h"

namespace emu {
template <typename T>
void** untyped(T** pointer) {
    return reinterpret_cast<void**>(const_cast<std::remove_cv_t<T>**>(pointer));
}
}  // namespace emu

template <typename T>
cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
    return cudaMalloc(emu::untyped(pointer), bytes);
}

template <typename T>
cudaError_t cudaMallocAsync(T** pointer, std::size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync(emu::untyped(pointer), bytes, stream);
}

template <typename T>
cudaError_t cudaMallocPitch(T** pointer, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
    return cudaMallocPitch(emu::untyped(pointer), pitch, row_bytes, rows);
}

template <typename T>
cudaError_t cudaMallocManaged(T** pointer, std::size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged(emu::untyped(pointer), bytes, flags);
}

template <typename T>
cudaError_t cudaHostAlloc(T** pointer, std::size_t bytes, unsigned flags) {
    return cudaHostAlloc(emu::untyped(pointer), bytes, flags);
}

template <typename T>
cudaError_t cudaMallocHost(T** pointer, std::size_t bytes, unsigned flags = 0) {
    return cudaHostAlloc(emu::untyped(pointer), bytes, flags);
}

template <typename T>
cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned flags) {
    return cudaHostGetDevicePointer(emu::untyped(device), host, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

// As in CUDA, whatever is not a `const void*` is taken for the variable itself: also a pointer to it.
#define EMU_SYMBOL emu::symbol_at(&symbol, sizeof(T))
template <typename T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol(EMU_SYMBOL, from, bytes, offset, kind);
}

template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, std::size_t bytes,
                                    std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
    return cudaMemcpyToSymbolAsync(EMU_SYMBOL, from, bytes, offset, kind, stream);
}

template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, EMU_SYMBOL, bytes, offset, kind);
}

template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) {
    return cudaMemcpyFromSymbolAsync(to, EMU_SYMBOL, bytes, offset, kind, stream);
}

template <typename T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
    return cudaGetSymbolAddress(address, EMU_SYMBOL);
}

template <typename T>
cudaError_t cudaGetSymbolSize(std::size_t* bytes, const T& symbol) {
    return cudaGetSymbolSize(bytes, EMU_SYMBOL);
}
#undef EMU_SYMBOL

template <typename Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}

template <typename Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}

template <typename Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel /*kernel*/, cudaFuncCache /*preference*/) {
    return cudaSuccess;  // a hint, and there is no cache to take it
}

// Registers do not limit occupancy here.
template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int threads,
                                                          std::size_t shared_bytes) {
    const cudaDeviceProp gpu;
    int fitting = gpu.maxThreadsPerMultiProcessor / threads;
    if (shared_bytes * fitting > gpu.sharedMemPerMultiprocessor) {
        fitting = static_cast<int>(gpu.sharedMemPerMultiprocessor / shared_bytes);
    }
    *blocks = fitting < gpu.maxBlocksPerMultiProcessor ? fitting : gpu.maxBlocksPerMultiProcessor;
    return cudaSuccess;
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel /*kernel*/,
                                               std::size_t /*shared_bytes*/ = 0, int limit = 0) {
    const cudaDeviceProp gpu;
    *threads = limit > 0 && limit < gpu.maxThreadsPerBlock ? limit : gpu.maxThreadsPerBlock;
    *blocks = gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / *threads);
    return cudaSuccess;
}
