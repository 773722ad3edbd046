// The emulator's stand-in for CUDA's header. It must never be on nvcc's include path.
#pragma once

#define CUDA_EMULATOR 1

// What programs look for to tell that CUDA's headers are there.
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 9
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define CUDART_VERSION 12090
#define __CUDART_API_VERSION CUDART_VERSION
#define CUDA_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

#ifdef __CUDA__
#include "emu/for_editors.h"
#else
// The translator rewrites these.
#define __global__ __global__
#define __shared__ __shared__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__
#define __host__
#define __noinline__
#endif
#define __grid_constant__
#define __maxnreg__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) static_cast<void>(0)

#include "emu/atomics.h"
#include "emu/device_math.h"
#include "emu/integers.h"
#include "emu/launch.h"
#include "emu/overloads.h"
#include "emu/textures.h"
#include "emu/threads.h"
