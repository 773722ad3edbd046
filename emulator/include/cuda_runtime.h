// The emulator's stand-in for CUDA's header. It must never be on nvcc's include path.
#pragma once

#define __CUDACC__ 1
#define CUDA_EMULATOR 1
#define CUDART_VERSION 12090

// __global__ and __shared__ stay undefined: the translator rewrites them.
#define __host__
#define __device__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

#include "emu/device_math.h"
#include "emu/launch.h"
#include "emu/runtime_api.h"
#include "emu/threads.h"
#include "emu/vector_types.h"
