// What the emulated card says about itself.
#include "cuda_runtime.h"
#include "faults.hpp"

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : emu::fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    *properties = {};
    return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    const cudaDeviceProp card;
    const std::pair<cudaDeviceAttr, std::size_t> attributes[] = {
        {cudaDevAttrMaxThreadsPerBlock, card.maxThreadsPerBlock},
        {cudaDevAttrMaxBlockDimX, card.maxThreadsDim[0]},
        {cudaDevAttrMaxBlockDimY, card.maxThreadsDim[1]},
        {cudaDevAttrMaxBlockDimZ, card.maxThreadsDim[2]},
        {cudaDevAttrMaxGridDimX, card.maxGridSize[0]},
        {cudaDevAttrMaxGridDimY, card.maxGridSize[1]},
        {cudaDevAttrMaxGridDimZ, card.maxGridSize[2]},
        {cudaDevAttrMaxSharedMemoryPerBlock, card.sharedMemPerBlock},
        {cudaDevAttrTotalConstantMemory, card.totalConstMem},
        {cudaDevAttrWarpSize, card.warpSize},
        {cudaDevAttrMaxRegistersPerBlock, card.regsPerBlock},
        {cudaDevAttrMultiProcessorCount, card.multiProcessorCount},
        {cudaDevAttrL2CacheSize, card.l2CacheSize},
        {cudaDevAttrMaxThreadsPerMultiProcessor, card.maxThreadsPerMultiProcessor},
        {cudaDevAttrComputeCapabilityMajor, card.major},
        {cudaDevAttrComputeCapabilityMinor, card.minor},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card.sharedMemPerMultiprocessor},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.sharedMemPerBlockOptin}};
    for (const auto& [known, answer] : attributes) {
        if (known != attribute) continue;
        *value = static_cast<int>(answer);
        return cudaSetDevice(device);
    }
    return emu::fail(cudaErrorInvalidValue);
}

cudaError_t cudaDriverGetVersion(int* version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}
