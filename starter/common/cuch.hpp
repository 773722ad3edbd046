#pragma once

#include <cuda_runtime.h>

#include <string>

#include "errors.hpp"

// CUCH ("CUDA check") goes around every CUDA call:
//
//     CUCH(cudaMalloc(&pointer, bytes));
//
// A launch returns nothing, so ask afterwards whether it started:
//
//     kernel<<<grid, block>>>(...);
//     CUCH(cudaGetLastError());
//
// A fault inside a kernel is reported by the next call that waits for the kernel.
#define CUCH(...) check_cuda_call((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

inline void check_cuda_call(cudaError_t status, const char* call, const char* file, int line) {
    if (status == cudaSuccess) return;
    throw CudaError(status, std::string(file) + ":" + std::to_string(line) + ": " + call + " failed with " +
                                cudaGetErrorName(status) + " (" + cudaGetErrorString(status) + ")");
}
