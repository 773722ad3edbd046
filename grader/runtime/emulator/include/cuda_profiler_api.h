// Marks for a profiler, and there is none to see them. NVTX's headers include this one.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

using nvtxRangeId_t = std::uint64_t;

// clang-format off
inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
inline void nvtxMarkA(const char* /*text*/) {}
inline int nvtxRangePushA(const char* /*text*/) { return 0; }
inline int nvtxRangePop() { return 0; }
inline nvtxRangeId_t nvtxRangeStartA(const char* /*text*/) { return 0; }
inline void nvtxRangeEnd(nvtxRangeId_t /*range*/) {}
// clang-format on
#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
