// Stage 4, tuned: each lane of a warp has its own copy of the bins, all in its own bank.
//
// On noise, a warp's 32 values fall into the 32 banks at random. The fullest bank gets three or four of
// them, and the warp waits for it. With a bank for each lane no image can cause a conflict, at the price of
// 32 KB a block. What is left is the 3 bytes a pixel that must move: one and a half times a copy.
#include <algorithm>

#include "equalise.hpp"

constexpr int THREADS = 1024;
constexpr int LANES = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// A thread moves a pack of 16 pixels at once, as a uint4: four words of four bytes.
constexpr int PACK = sizeof(uint4);
constexpr int WORD_BITS = 32;
constexpr int PIXEL_BITS = 8;
constexpr int MAP_THREADS = 256;

__device__ void count_word(unsigned word, unsigned* bins) {
    for (int shift = 0; shift < WORD_BITS; shift += PIXEL_BITS) {
        const uint8_t value = word >> shift;
        atomicAdd(&bins[value * LANES], 1);
    }
}

__global__ void count_values(const uint8_t* src, int pixels, unsigned* histogram) {
    // Bin v of lane l is bins[v * LANES + l], which lies in bank l whatever v is.
    __shared__ unsigned bins[LEVELS * LANES];
    unsigned* own_bins = &bins[threadIdx.x % LANES];
    for (int i = threadIdx.x; i < LEVELS * LANES; i += THREADS) bins[i] = 0;
    __syncthreads();  // no thread may count into a bin that another has yet to clear

    // The grid strides over the image, so that neighbouring threads always read neighbouring packs.
    const int thread = blockIdx.x * THREADS + threadIdx.x;
    const int packs = pixels / PACK;
    for (int i = thread; i < packs; i += gridDim.x * THREADS) {
        const uint4 pack = reinterpret_cast<const uint4*>(src)[i];
        count_word(pack.x, own_bins);
        count_word(pack.y, own_bins);
        count_word(pack.z, own_bins);
        count_word(pack.w, own_bins);
    }
    const int leftover = packs * PACK + thread;  // up to 15 pixels follow the last whole pack
    if (leftover < pixels) atomicAdd(&own_bins[src[leftover] * LANES], 1);
    __syncthreads();  // all pixels are counted before the bins are read

    if (threadIdx.x >= LEVELS) return;
    // Each lane starts at its own copy, so that these reads keep to different banks too.
    unsigned count = 0;
    for (int i = 0; i < LANES; ++i) count += bins[threadIdx.x * LANES + (threadIdx.x + i) % LANES];
    if (count > 0) atomicAdd(&histogram[threadIdx.x], count);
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

__device__ unsigned map_word(unsigned word, const uint8_t* table) {
    unsigned mapped = 0;
    for (int shift = 0; shift < WORD_BITS; shift += PIXEL_BITS) {
        const uint8_t value = word >> shift;
        mapped |= static_cast<unsigned>(table[value]) << shift;
    }
    return mapped;
}

// One thread for each pack. Small blocks suit it, as they have nothing to share.
__global__ void map_values(const uint8_t* src, uint8_t* dest, int pixels, const uint8_t* table) {
    const int thread = blockIdx.x * MAP_THREADS + threadIdx.x;
    const int packs = pixels / PACK;
    if (thread < packs) {
        // Backwards, because counting has left the image's end in the L2 cache. __ldcs tells the cache that
        // this is the pack's last use.
        const int i = packs - 1 - thread;
        const uint4 pack = __ldcs(reinterpret_cast<const uint4*>(src) + i);
        reinterpret_cast<uint4*>(dest)[i] = make_uint4(map_word(pack.x, table), map_word(pack.y, table),
                                                       map_word(pack.z, table), map_word(pack.w, table));
    }
    const int leftover = packs * PACK + thread;
    if (leftover < pixels) dest[leftover] = table[src[leftover]];
}

int blocks_to_cover(int pixels, int threads) {
    return (pixels + threads * PACK - 1) / (threads * PACK);
}

// As many blocks as the GPU holds at once, or fewer if the image has no work for them.
int blocks_to_count(int pixels) {
    int multiprocessors = 0, threads_each = 0;
    CUCH(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    CUCH(cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
    return std::min(multiprocessors * (threads_each / THREADS), blocks_to_cover(pixels, THREADS));
}

void cuda_equalise(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    const int pixels = static_cast<int>(src.size());
    DeviceBuffer<uint8_t> device_src(pixels);
    const DeviceBuffer<uint8_t> device_dest(pixels), table(LEVELS);
    const DeviceBuffer<unsigned> histogram(LEVELS);
    device_src.upload(src.data());
    CUCH(cudaMemset(histogram.data(), 0, histogram.bytes()));  // new device memory may hold anything

    count_values<<<blocks_to_count(pixels), THREADS>>>(device_src.data(), pixels, histogram.data());
    CUCH(cudaGetLastError());
    make_table<<<1, LEVELS>>>(histogram.data(), pixels, table.data());
    CUCH(cudaGetLastError());
    map_values<<<blocks_to_cover(pixels, MAP_THREADS), MAP_THREADS>>>(device_src.data(), device_dest.data(),
                                                                      pixels, table.data());
    CUCH(cudaGetLastError());

    device_dest.download(dest.data());
}
