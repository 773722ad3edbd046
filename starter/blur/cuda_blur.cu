// Your blur. This is the only file of the exercise that you edit and hand in.
//
//     ./run.sh blur                 blurs a photograph and compares you with serial_blur.cpp
//     make grade EXERCISE=blur      marks your work and explains what is wrong
#include "blur.hpp"

// TODO: write a __global__ kernel in which each thread computes one pixel.

void cuda_blur([[maybe_unused]] const Image<float>& src, [[maybe_unused]] Image<float>& dest,
               [[maybe_unused]] int radius) {
    // CUCH goes around every CUDA call. If the call fails, it throws with file, line and reason.
    CUCH(cudaSetDevice(0));

    // TODO: 1. allocate device memory for the input and for the output
    //       2. copy `src` to the device
    //       3. launch your kernel, then CUCH(cudaGetLastError())
    //       4. copy the result into `dest`
    //       5. free the device memory
    // Then delete the next line.
    throw NotWritten("cuda_blur", "starter/blur/cuda_blur.cu");
}
