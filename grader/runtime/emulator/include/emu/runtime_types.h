// The types and constants of CUDA's runtime, with CUDA's names and numbers.
#pragma once

#include <cstddef>

#include "vector_types.h"

#define EMU_ERRORS(X)                                                                                      \
    X(cudaSuccess, 0, "no error")                                                                          \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                        \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                       \
    X(cudaErrorInitializationError, 3, "initialization error")                                             \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                  \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                            \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                                 \
    X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                                         \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                            \
    X(cudaErrorStubLibrary, 34, "CUDA driver is a stub library")                                           \
    X(cudaErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version")     \
    X(cudaErrorCallRequiresNewerDriver, 36, "API call is not supported in the installed CUDA driver")      \
    X(cudaErrorDevicesUnavailable, 46, "CUDA-capable device(s) is/are busy or unavailable")                \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                                       \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                                        \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                               \
    X(cudaErrorNoKernelImageForDevice, 209, "no kernel image is available for execution on the device")    \
    X(cudaErrorUnsupportedPtxVersion, 222, "the provided PTX was compiled with an unsupported toolchain.") \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                                      \
    X(cudaErrorNotReady, 600, "device not ready")                                                          \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")                            \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")                       \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")                              \
    X(cudaErrorAssert, 710, "device-side assert triggered")                                                \
    X(cudaErrorHostMemoryAlreadyRegistered, 712,                                                           \
      "part or all of the requested memory range is already mapped")                                       \
    X(cudaErrorHostMemoryNotRegistered, 713, "pointer does not correspond to a registered memory region")  \
    X(cudaErrorMisalignedAddress, 716, "misaligned address")                                               \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                           \
    X(cudaErrorNotSupported, 801, "operation not supported")                                               \
    X(cudaErrorUnknown, 999, "unknown error")

#define EMU_ENUMERATOR(name, number, text) name = (number),
enum cudaError { EMU_ERRORS(EMU_ENUMERATOR) };
#undef EMU_ENUMERATOR
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaHostFn_t = void (*)(void*);
using cudaStreamCallback_t = void (*)(cudaStream_t, cudaError_t, void*);

// clang-format off
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};

// Each attribute with its number, and the member of cudaDeviceProp that answers it.
#define EMU_ATTRIBUTES(X)                                                                                             \
    X(MaxThreadsPerBlock, 1, maxThreadsPerBlock) X(MaxBlockDimX, 2, maxThreadsDim[0])                                 \
    X(MaxBlockDimY, 3, maxThreadsDim[1]) X(MaxBlockDimZ, 4, maxThreadsDim[2]) X(MaxGridDimX, 5, maxGridSize[0])       \
    X(MaxGridDimY, 6, maxGridSize[1]) X(MaxGridDimZ, 7, maxGridSize[2])                                               \
    X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock) X(TotalConstantMemory, 9, totalConstMem)                         \
    X(WarpSize, 10, warpSize) X(MaxPitch, 11, memPitch) X(MaxRegistersPerBlock, 12, regsPerBlock)                     \
    X(ClockRate, 13, clockRate) X(TextureAlignment, 14, textureAlignment) X(GpuOverlap, 15, deviceOverlap)            \
    X(MultiProcessorCount, 16, multiProcessorCount) X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                \
    X(Integrated, 18, integrated) X(CanMapHostMemory, 19, canMapHostMemory) X(ComputeMode, 20, computeMode)           \
    X(ConcurrentKernels, 31, concurrentKernels) X(EccEnabled, 32, ECCEnabled) X(PciBusId, 33, pciBusID)               \
    X(PciDeviceId, 34, pciDeviceID) X(MemoryClockRate, 36, memoryClockRate)                                           \
    X(GlobalMemoryBusWidth, 37, memoryBusWidth) X(L2CacheSize, 38, l2CacheSize)                                       \
    X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor) X(AsyncEngineCount, 40, asyncEngineCount)         \
    X(UnifiedAddressing, 41, unifiedAddressing) X(TexturePitchAlignment, 51, texturePitchAlignment)                   \
    X(ComputeCapabilityMajor, 75, major) X(ComputeCapabilityMinor, 76, minor)                                         \
    X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)                                                       \
    X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)                                               \
    X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor) X(ManagedMemory, 83, managedMemory)                   \
    X(PageableMemoryAccess, 88, pageableMemoryAccess) X(ConcurrentManagedAccess, 89, concurrentManagedAccess)         \
    X(CooperativeLaunch, 95, cooperativeLaunch) X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)           \
    X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor) X(MemoryPoolsSupported, 115, memoryPoolsSupported)
#define EMU_ENUMERATOR(name, number, member) cudaDevAttr##name = (number),
enum cudaDeviceAttr { EMU_ATTRIBUTES(EMU_ENUMERATOR) };
#undef EMU_ENUMERATOR

enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
};
enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaFuncCache {
    cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual
};
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)
#define cudaStreamLegacy (reinterpret_cast<cudaStream_t>(1))
#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))
// clang-format on

// The defaults describe the emulated GPU: a V100's limits, with few SMs.
struct cudaDeviceProp {
    char name[256] = "CPU emulator";
    std::size_t totalGlobalMem = std::size_t{16} << 30;
    std::size_t sharedMemPerBlock = std::size_t{48} << 10;
    std::size_t sharedMemPerBlockOptin = std::size_t{96} << 10;
    std::size_t sharedMemPerMultiprocessor = std::size_t{96} << 10;
    std::size_t totalConstMem = std::size_t{64} << 10;
    int regsPerBlock = 65536;
    int regsPerMultiprocessor = 65536;
    int warpSize = 32;
    int maxThreadsPerBlock = 1024;
    int maxThreadsPerMultiProcessor = 2048;
    int maxBlocksPerMultiProcessor = 32;
    int maxThreadsDim[3] = {1024, 1024, 64};
    int maxGridSize[3] = {2147483647, 65535, 65535};
    int major = 7;
    int minor = 0;
    int multiProcessorCount = 2;
    int l2CacheSize = 6 << 20;
    int memoryBusWidth = 4096;
    int asyncEngineCount = 2;
    int concurrentKernels = 1;
    int canMapHostMemory = 1;
    int managedMemory = 1;
    int concurrentManagedAccess = 1;
    int pageableMemoryAccess = 0;
    int unifiedAddressing = 1;
    int streamPrioritiesSupported = 1;
    int memoryPoolsSupported = 1;
    int cooperativeLaunch = 0;
    int integrated = 0;
    int ECCEnabled = 0;
    int pciBusID = 0, pciDeviceID = 0, pciDomainID = 0;
    std::size_t memPitch = 2147483647;
    std::size_t textureAlignment = 512, texturePitchAlignment = 32;
    int maxTexture1D = 131072, maxTexture2D[2] = {131072, 65536}, maxTexture3D[3] = {16384, 16384, 16384};
    int maxTexture1DLayered[2] = {32768, 2048}, maxTexture2DLayered[3] = {32768, 32768, 2048};
    std::size_t surfaceAlignment = 512;
    int computePreemptionSupported = 1;

    // CUDA 13 has these only as attributes.
    int clockRate = 1000000, memoryClockRate = 877000;
    int computeMode = cudaComputeModeDefault, deviceOverlap = 1, kernelExecTimeoutEnabled = 0;
    int cooperativeMultiDeviceLaunch = 0;
};

// Only nvcc knows a kernel's registers and memory, so those are zero.
struct cudaFuncAttributes {
    std::size_t sharedSizeBytes = 0, constSizeBytes = 0, localSizeBytes = 0;
    int maxThreadsPerBlock = 1024, numRegs = 0, ptxVersion = 70, binaryVersion = 70;
    int maxDynamicSharedSizeBytes = 0, preferredShmemCarveout = -1;
};

struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
};
