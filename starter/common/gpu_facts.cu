#include <cuda_runtime.h>

#include "gpu_advice.hpp"

namespace {

GpuProblem classify(int error_code) {
    switch (error_code) {
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
        return GpuProblem::NoDevice;
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorCallRequiresNewerDriver:
        return GpuProblem::DriverTooOld;
    case cudaErrorNoKernelImageForDevice:
        return GpuProblem::NoCodeForCard;
    case cudaErrorDevicesUnavailable:
        return GpuProblem::Busy;
    default:
        return GpuProblem::None;
    }
}

}  // namespace

// The calls are unchecked on purpose: on a broken machine some fail, and their facts stay 0.
GpuFacts gather_gpu_facts(int error_code) {
    GpuFacts facts;
    facts.problem = classify(error_code);
    facts.toolkit_version = CUDART_VERSION;
    cudaDriverGetVersion(&facts.driver_version);
    cudaDeviceProp card{};
    cudaGetDeviceProperties(&card, 0);
    facts.capability = card.major * 10 + card.minor;
    return facts;
}
