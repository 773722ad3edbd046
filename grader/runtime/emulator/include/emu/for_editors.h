// clangd reads a .cu file with these headers and no translator, so that it needs no toolkit.
#pragma once

// clang's wrapper of this header would add operators for the GPU, which clash with the pragma below.
#include <new>
#define __CLANG_CUDA_WRAPPERS_NEW

#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __host__ __attribute__((host))
#define __launch_bounds__(...)
#define EMU_ON_THE_GPU __device__

// From here on kernels may call any function. nvcc says where they may not.
#pragma clang force_cuda_host_device begin

#include "runtime_api.h"

// What clang makes of <<<...>>>, with and without a toolkit in sight.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, std::size_t = 0, void* = nullptr);
extern "C" unsigned cudaConfigureCall(dim3, dim3, std::size_t = 0, void* = nullptr);
