// A peer is a drop-in file like a solution, so that it is timed by the same tracer on the same data.
#pragma once

#include <nppi_filtering_functions.h>

#include "lab.hpp"

inline NppStreamContext npp_context() {
    cudaDeviceProp gpu{};
    CUCH(cudaGetDeviceProperties(&gpu, 0));
    NppStreamContext context{};
    context.nMultiProcessorCount = gpu.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
    context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
    context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
    return context;
}

// Calls filter(src, dest, pitch, size, context) on pitched images, which is how NPP is fastest.
template <typename T, typename Filter>
void run_npp(const Image<T>& src, Image<T>& dest, Filter filter) {
    constexpr size_t ALIGNMENT = 512;
    static const NppStreamContext context = npp_context();
    const size_t row_bytes = src.bytes() / src.height();
    const size_t pitch = (row_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const DeviceBuffer<T> from(pitch / sizeof(T) * src.height()), to(pitch / sizeof(T) * src.height());
    CUCH(cudaMemcpy2D(from.data(), pitch, src.data(), row_bytes, row_bytes, src.height(),
                      cudaMemcpyHostToDevice));
    const NppStatus status =
        filter(from.data(), to.data(), static_cast<int>(pitch), NppiSize{src.width(), src.height()}, context);
    if (status != NPP_SUCCESS) throw std::runtime_error("NPP returned status " + std::to_string(status));
    CUCH(cudaMemcpy2D(dest.data(), row_bytes, to.data(), pitch, row_bytes, src.height(),
                      cudaMemcpyDeviceToHost));
}

template <typename T>
void run_copy(const Image<T>& src, Image<T>& dest) {
    DeviceBuffer<T> from(src.size()), to(src.size());
    from.upload(src.data());
    CUCH(cudaMemcpy(to.data(), from.data(), src.bytes(), cudaMemcpyDeviceToDevice));
    to.download(dest.data());
}
