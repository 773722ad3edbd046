// What a program says when it cannot use the GPU.
#include "starter/common/gpu_advice.hpp"
#include "tests/support.hpp"

TEST_CASE("advice: each fault of the machine gets its cure") {
    CHECK(gpu_advice({GpuProblem::None, 13000, 13000, 90}).empty());
    expect_text(gpu_advice({GpuProblem::NoDevice, 12090, 12090, 0}), "srun -A");
    expect_text(gpu_advice({GpuProblem::DriverTooOld, 0, 12090, 0}), "No GPU can be used");
    expect_text(gpu_advice({GpuProblem::DriverTooOld, 12040, 13000, 0}), "runs CUDA up to 12.4");
    expect_text(gpu_advice({GpuProblem::NoCodeForCard, 13000, 13000, 70}), "CUDA 13 dropped the V100");
    expect_text(gpu_advice({GpuProblem::NoCodeForCard, 13000, 12090, 61}), "make ARCH=sm_61");
}
