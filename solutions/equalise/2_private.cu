// Stage 2, private: each block counts into a histogram of its own, in shared memory.
//
// An atomic in shared memory stays within the SM, so blocks no longer wait for each other at
// every pixel. A block of 1024 pixels ends with at most 256 global atomics, and those of a warp lie side by
// side, so they travel together.
#include "equalise.hpp"

constexpr int THREADS = 1024;
constexpr int LANES = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void count_values(const uint8_t* src, int pixels, unsigned* histogram) {
    __shared__ unsigned bins[LEVELS];
    if (threadIdx.x < LEVELS) bins[threadIdx.x] = 0;
    __syncthreads();  // no thread may count into a bin that another has yet to clear

    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < pixels) atomicAdd(&bins[src[i]], 1);
    __syncthreads();  // all pixels are counted before the bins are read

    if (threadIdx.x < LEVELS && bins[threadIdx.x] > 0) atomicAdd(&histogram[threadIdx.x], bins[threadIdx.x]);
}

// Returns the sum of `value` over this thread and all those before it: an inclusive scan. Each round doubles
// how far back a thread's sum reaches, so 256 values take 8 rounds.
__device__ unsigned block_scan(unsigned value) {
    __shared__ unsigned sums[LEVELS];
    for (unsigned distance = 1; distance < LEVELS; distance *= 2) {
        sums[threadIdx.x] = value;
        __syncthreads();  // all sums are written before any is read
        if (threadIdx.x >= distance) value += sums[threadIdx.x - distance];
        __syncthreads();  // and all are read before the next round overwrites them
    }
    return value;
}

// Returns the least `value` of the block to all its threads: a reduction. Within a warp, shuffles pass the
// values from register to register. Only one for each warp goes through shared memory.
__device__ int block_min(int value) {
    __shared__ int warp_minima[LEVELS / LANES];
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        value = min(value, __shfl_down_sync(ALL_LANES, value, distance));
    }
    if (threadIdx.x % LANES == 0) warp_minima[threadIdx.x / LANES] = value;
    __syncthreads();  // every warp has left its minimum
    for (const int minimum : warp_minima) value = min(value, minimum);
    return value;
}

// One block, with a thread for each value.
__global__ void make_table(const unsigned* histogram, int pixels, uint8_t* table) {
    const int value = threadIdx.x;
    const unsigned count = histogram[value];
    const unsigned at_or_below = block_scan(count);
    const int darkest = block_min(count > 0 ? value : WHITE);

    // WHITE * rank passes 2^32 from 17 million pixels on, so it needs 64 bits.
    const uint64_t rank = value < darkest ? 0 : at_or_below - histogram[darkest];
    const unsigned others = pixels - histogram[darkest];
    table[value] = others == 0 ? value : (WHITE * rank + others / 2) / others;
}

__global__ void map_values(const uint8_t* src, uint8_t* dest, int pixels, const uint8_t* table) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < pixels) dest[i] = table[src[i]];
}

void cuda_equalise(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    const int pixels = static_cast<int>(src.size());
    DeviceBuffer<uint8_t> device_src(pixels);
    const DeviceBuffer<uint8_t> device_dest(pixels), table(LEVELS);
    const DeviceBuffer<unsigned> histogram(LEVELS);
    device_src.upload(src.data());
    CUCH(cudaMemset(histogram.data(), 0, histogram.bytes()));  // new device memory may hold anything

    const int blocks = (pixels + THREADS - 1) / THREADS;
    count_values<<<blocks, THREADS>>>(device_src.data(), pixels, histogram.data());
    CUCH(cudaGetLastError());
    make_table<<<1, LEVELS>>>(histogram.data(), pixels, table.data());
    CUCH(cudaGetLastError());
    map_values<<<blocks, THREADS>>>(device_src.data(), device_dest.data(), pixels, table.data());
    CUCH(cudaGetLastError());

    device_dest.download(dest.data());
}
