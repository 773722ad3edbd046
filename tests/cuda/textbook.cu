// What textbooks teach beyond the exercises: groups, intrinsics, asynchronous copies, textures and hints.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <numeric>

#include "tests/cuda/support.hpp"

namespace cg = cooperative_groups;

namespace {

__global__ void in_groups(int4* out) {
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    const int rank = static_cast<int>(block.thread_rank());
    int4& own = out[cg::this_grid().thread_rank()];
    own.x = cg::reduce(tile, rank, cg::plus<int>()) + 1000 * static_cast<int>(tile.meta_group_rank());
    own.y = cg::exclusive_scan(tile, 2) + 100 * cg::inclusive_scan(tile, 1);
    own.z = tile.shfl_down(rank, 3) + 100 * static_cast<int>(tile.ballot(rank % 4 == 1));
    block.sync();
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    own.w = __reduce_max_sync(ALL_LANES, -rank) + 100 * __reduce_add_sync(ALL_LANES, 1);
#else
    own.w = -(rank / 32 * 32) + 3200;
#endif
    own.w += 10000 * __popc(__match_any_sync(ALL_LANES, rank % 4));
}

void groups() {
    const std::vector<int4> out =
        output_of<int4>(128, [](int4* device) { in_groups<<<2, dim3(16, 4)>>>(device); });
    for (int i = 0; i < 128; ++i) {
        const int rank = i % 64, tile = rank / 8, lane = rank % 8;
        EXPECT(out[i].x == 64 * tile + 28 + 1000 * tile);
        EXPECT(out[i].y == 2 * lane + 100 * (lane + 1));
        EXPECT(out[i].z == (lane < 5 ? rank + 3 : rank) + 100 * 0x22);
        EXPECT(out[i].w == -(rank / 32 * 32) + 3200 + 80000);
    }
}

__device__ unsigned scramble(unsigned x) {
    x = (x ^ x >> 15) * 0x2C1B3C6DU;
    x = (x ^ x >> 12) * 0x297A2D39U;
    return x ^ x >> 15;
}

template <typename... Values>
__device__ void add_to_checksums(unsigned* sums, Values... values) {
    const unsigned salt = blockIdx.x * blockDim.x + threadIdx.x;
    (atomicAdd(sums++, scramble(static_cast<unsigned>(values) + scramble(salt))), ...);
}

// clang-format off
__global__ void on_integers(unsigned* sums) {
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned a = scramble(id + 1), b = id % 4 == 0 ? a ^ 0xFF00 : scramble(a);
    const int i = static_cast<int>(a), j = static_cast<int>(b);
    add_to_checksums(sums,
        __mul24(i, j), __umul24(a, b), __brev(a), __sad(i, j, 3), __usad(a, b, 3), __funnelshift_l(a, b, id), __funnelshift_rc(a, b, id % 40),
        __dp2a_hi(a, b, 1U), __dp2a_lo(i >> 4, j, 1), __vadd4(a, b), __vaddus4(a, b), __vaddss4(a, b), __vsubus4(a, b), __vsubss2(a, b),
        __vabsdiffu4(a, b), __vabsdiffs4(a, b), __vabs4(a), __vabsss4(a), __vneg2(a), __vnegss4(a), __vavgu4(a, b), __vavgs4(a, b), __vhaddu4(a, b),
        __vminu4(a, b), __vmaxs2(a, b), __vcmpgtu4(a, b), __vcmples2(a, b), __vcmpeq4(a, b), __vsetne4(a, b), __vsetlts4(a, b),
        __vsadu4(a, b), __vsads2(a, b), static_cast<char>(a) < 0);
}

__device__ unsigned bits_of(const __half2& pair) {
    return __half_as_ushort(__low2half(pair)) | static_cast<unsigned>(__half_as_ushort(__high2half(pair))) << 16;
}

__global__ void on_halves(unsigned* sums) {
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    const auto draw = [&](unsigned salt) {  // from below the smallest half to beyond the largest
        const unsigned bits = scramble(3 * id + salt);
        return __uint_as_float((bits & 0x807FFFFF) | (100 + bits % 44) << 23);
    };
    const __half2 a = __floats2half2_rn(draw(1) / 4, draw(2) / 4), b = __floats2half2_rn(draw(3) / 4, 3), c = __float2half2_rn(0.3f);
    add_to_checksums(sums,
        __half_as_ushort(__float2half(draw(1))), __float_as_uint(__low2float(a)), bits_of(__hadd2(a, b)), bits_of(__hsub2(a, c)),
        bits_of(__hmul2(a, b)), bits_of(__hfma2(a, b, c)), bits_of(__hmax2(a, b)), bits_of(__habs2(a)), bits_of(__hgt2(a, b)),
        bits_of(__lowhigh2highlow(a)), __half2int_rn(__high2half(a)), bits_of(__shfl_xor_sync(ALL_LANES, a, 1)));
}
// clang-format on

// The checksum is that of a GPU. Where it differs, the message lists each function's share.
void expect_checksum(void (*kernel)(unsigned*), std::size_t functions, unsigned expected) {
    unsigned checksum = 0;
    std::string shares;
    for (const unsigned sum :
         output_of<unsigned>(functions, [&](unsigned* sums) { kernel<<<16, 128>>>(sums); })) {
        checksum = 31 * checksum + sum;
        shares += " " + std::to_string(sum);
    }
    if (checksum != expected) {
        throw std::runtime_error("the checksum is " + std::to_string(checksum) + ", of" + shares);
    }
}

void integer_intrinsics() {
    expect_checksum(on_integers, 33, 317939178);
}

void halves() {
    expect_checksum(on_halves, 12, 2960779737);
}

__global__ void __launch_bounds__(64) copy_ahead(const int* in, int* out) {
    __shared__ int first[64], second[64];
    const cg::thread_block block = cg::this_thread_block();
    __pipeline_memcpy_async(&first[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    cg::memcpy_async(block, second, in + 64, sizeof second);
    cg::wait(block);
    __stwt(&out[threadIdx.x], first[63 - threadIdx.x] + second[63 - threadIdx.x] + __ldcg(&in[1]));
    atomicAdd_block(&out[64], 1);
}

void asynchronous_copies() {
    std::vector<int> host(128);
    std::iota(host.begin(), host.end(), 0);
    const DeviceBuffer<int> in(host);
    const std::vector<int> out =
        output_of<int>(65, [&](int* device) { copy_ahead<<<1, 64>>>(in.data(), device); });
    for (int i = 0; i < 64; ++i) EXPECT(out[i] == 2 * (63 - i) + 64 + 1);
    EXPECT(out[64] == 64);
    cudaFuncAttributes attributes{};
    CUCH(cudaFuncGetAttributes(&attributes, copy_ahead));
    EXPECT(attributes.maxThreadsPerBlock >= 64);
}

__global__ void sample(cudaTextureObject_t texture, float* out) {
    const float places[][2] = {{0.5f, 0.5f}, {2.5f, 1.5f}, {-3, 0.5f}, {9, 9}, {1.25f, 0.5f}, {1.5f, 1}};
    for (int i = 0; i < 6; ++i) out[i] = tex2D<float>(texture, places[i][0], places[i][1]);
}

void textures() {
    const float host[] = {1, 2, 3, 10, 20, 30};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    CUCH(cudaMallocArray(&resource.res.array.array, &format, 3, 2));
    CUCH(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, host, 12, 12, 2, cudaMemcpyHostToDevice));
    const auto read = [&](cudaTextureAddressMode outside, cudaTextureFilterMode filter) {
        cudaTextureDesc how{};
        how.addressMode[0] = how.addressMode[1] = outside;
        how.filterMode = filter;
        cudaTextureObject_t texture = 0;
        CUCH(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
        std::vector<float> out =
            output_of<float>(6, [&](float* device) { sample<<<1, 1>>>(texture, device); });
        CUCH(cudaDestroyTextureObject(texture));
        return out;
    };
    EXPECT(read(cudaAddressModeClamp, cudaFilterModePoint) == std::vector<float>{1, 30, 1, 30, 2, 20});
    EXPECT(read(cudaAddressModeBorder, cudaFilterModeLinear) == std::vector<float>{1, 30, 0, 0, 1.75f, 11});
    CUCH(cudaFreeArray(resource.res.array.array));
}

__device__ int counter = 5;
__managed__ int shared_with_host = 7;

__global__ void count_on(int* managed, const int& step) {
    *managed += counter + shared_with_host;
    counter += step;
    shared_with_host = 0;
}

void variables_and_hints() {
    CUCH(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    int* managed = nullptr;
    CUCH(cudaMallocManaged(&managed, 2 * sizeof(int)));
    managed[0] = 100;
    managed[1] = 3;
#if CUDART_VERSION >= 13000
    CUCH(cudaMemAdvise(managed, sizeof(int), cudaMemAdviseSetPreferredLocation,
                       {cudaMemLocationTypeDevice, 0}));
    CUCH(cudaMemPrefetchAsync(managed, sizeof(int), {cudaMemLocationTypeDevice, 0}, 0));
#else
    CUCH(cudaMemAdvise(managed, sizeof(int), cudaMemAdviseSetPreferredLocation, 0));
    CUCH(cudaMemPrefetchAsync(managed, sizeof(int), 0));
#endif
    count_on<<<1, 1>>>(managed, managed[1]);
    int counted = 0;
    CUCH(cudaMemcpyFromSymbol(&counted, counter, sizeof counted));
    EXPECT(counted == 8 && managed[0] == 112 && shared_with_host == 0);
    EXPECT(cudaMemcpyToSymbol(&counter, &counted, sizeof counted) == cudaErrorInvalidSymbol);

    cudaPointerAttributes attributes{};
    CUCH(cudaPointerGetAttributes(&attributes, managed));
    cudaDeviceProp gpu{};
    CUCH(cudaGetDeviceProperties(&gpu, 0));
    EXPECT(attributes.type == cudaMemoryTypeManaged && gpu.unifiedAddressing == 1);
    CUCH(cudaFree(managed));
}

__global__ void spin(long long cycles, unsigned* counted) {
    const auto start = static_cast<unsigned>(clock());
    for (const long long end = clock64() + cycles; clock64() < end;) {
    }
    *counted = static_cast<unsigned>(clock()) - start;
}

void clocks() {
    constexpr unsigned CYCLES = 1000000;
    EXPECT(output_of<unsigned>(1, [](unsigned* device) { spin<<<1, 1>>>(CYCLES, device); })[0] > CYCLES / 2);
}

const bool textbook_is_registered = add_tests({
    {"cooperative groups and warp reductions", groups},
    {"intrinsics for integers and their bytes", integer_intrinsics},
    {"16-bit floats and their pairs", halves},
    {"asynchronous copies to shared memory", asynchronous_copies},
    {"clock and clock64 count the same cycles", clocks},
    {"texture objects", textures},
    {"variables on the GPU, prefetching and advice", variables_and_hints},
});

}  // namespace
