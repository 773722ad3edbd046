// Your first kernels. This is the only file of the exercise that you edit and hand in.
//
//     ./run.sh warmup               fades a photograph's highlights and compares you with the serial code
//     make grade EXERCISE=warmup    marks your work and explains what is wrong
#include "warmup.hpp"

// TODO: write three __global__ kernels, in which each thread computes one element. The first could begin
//
//     __global__ void add(const float* src, float* dest, int length, float amount)

// `src` and `dest` point to device memory. Replace each `throw` by a launch that covers `length` elements.
void launch([[maybe_unused]] const float* src, [[maybe_unused]] float* dest, [[maybe_unused]] int length,
            Task task) {
    switch (task.operation) {
    case Operation::Add:
        throw NotWritten("the add kernel", "starter/warmup/cuda_warmup.cu");
    case Operation::Fade:
        throw NotWritten("the fade kernel", "starter/warmup/cuda_warmup.cu");
    case Operation::FadeAbove:
        throw NotWritten("the fade-above kernel", "starter/warmup/cuda_warmup.cu");
    }
}

// The host side is written for you. Read it: from the next exercise on, you write it yourself.
void cuda_warmup(const std::vector<float>& src, std::vector<float>& dest, Task task) {
    const std::size_t bytes = src.size() * sizeof(float);
    float* device_src = nullptr;
    float* device_dest = nullptr;
    CUCH(cudaMalloc(&device_src, bytes));
    CUCH(cudaMalloc(&device_dest, bytes));
    CUCH(cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice));

    launch(device_src, device_dest, static_cast<int>(src.size()), task);
    CUCH(cudaGetLastError());

    CUCH(cudaMemcpy(dest.data(), device_dest, bytes, cudaMemcpyDeviceToHost));
    CUCH(cudaFree(device_src));
    CUCH(cudaFree(device_dest));
}
