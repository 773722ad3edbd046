#include "gpu_advice.hpp"

#include "site.hpp"

namespace {
constexpr int CUDA_13 = 13000;
constexpr int OLDEST_CARD_OF_CUDA_13 = 75;
}  // namespace

std::string cuda_version_text(int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string gpu_advice(const GpuFacts& facts) {
    if (facts.problem == GpuProblem::None) return "";
    if (facts.problem == GpuProblem::Busy) {
        return "The GPU is taken by another job. Try again later, or ask for one of your own:\n    " SITE_SRUN
               " COMMAND";
    }
    if (facts.problem == GpuProblem::NoDevice || facts.driver_version == 0) {
        return "No GPU can be used here. On the cluster, ask for one by starting the command with\n"
               "    " SITE_SRUN "\nWithout a GPU, ./run.sh and `make grade` run your code on the emulator.";
    }
    const std::string toolkit = cuda_version_text(facts.toolkit_version);
    if (facts.problem == GpuProblem::DriverTooOld) {
        const std::string driver = cuda_version_text(facts.driver_version);
        return "The driver is too old: it runs CUDA up to " + driver + ", and this was built with " +
               toolkit +
               ".\nHave the driver updated, or build with an older toolkit (`module avail cuda` lists "
               "them):\n"
               "    make NVCC=/usr/local/cuda-" +
               driver + "/bin/nvcc";
    }
    const std::string card = "sm_" + std::to_string(facts.capability);
    if (facts.capability < OLDEST_CARD_OF_CUDA_13 && facts.toolkit_version >= CUDA_13) {
        return "CUDA " + toolkit + " cannot build for this GPU (" + card +
               "): CUDA 13 dropped the V100 and older GPUs.\n"
               "Build with CUDA 12 (`module avail cuda` lists the toolkits):\n"
               "    make NVCC=/usr/local/cuda-12.9/bin/nvcc";
    }
    return "The program holds no code for this GPU (" + card +
           "). Build it again for the GPU:\n    make ARCH=" + card;
}
