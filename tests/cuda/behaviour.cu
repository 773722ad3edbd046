// Launches, the kinds of memory, streams and errors.
#include <numeric>

#include "tests/cuda/support.hpp"

namespace {

__global__ void count_visits(int* visits) {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    ++visits[block * blockDim.x * blockDim.y * blockDim.z + thread];
}

void three_dimensions() {
    EXPECT(output_of<int>(720, [](int* out) { count_visits<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(out); }) ==
           std::vector<int>(720, 1));
}

__constant__ int offsets[2];

template <int N>
__global__ void reverse_twice(int* out) {
    __shared__ int fixed[N];
    extern __shared__ int sized[];
    fixed[threadIdx.x] = threadIdx.x + offsets[blockIdx.x];
    __syncthreads();
    sized[threadIdx.x] = 2 * fixed[N - 1 - threadIdx.x];
    const int odd_threads = __syncthreads_count(threadIdx.x % 2);
    out[blockIdx.x * N + threadIdx.x] = sized[N - 1 - threadIdx.x] + odd_threads;
}

void shared_and_constant() {
    const int values[] = {1000, 2000};
    CUCH(cudaMemcpyToSymbol(offsets, values, sizeof values));
    const std::vector<int> out =
        output_of<int>(200, [](int* device) { reverse_twice<100><<<2, 100, 100 * sizeof(int)>>>(device); });
    for (int i = 0; i < 200; ++i) EXPECT(out[i] == 2 * (i % 100 + values[i / 100]) + 50);
}

__global__ void exchange(int4* out) {
    const int id = threadIdx.x;
    int sum = id;
    for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, step);
    const int mixed = __shfl_up_sync(ALL_LANES, id, 1) + 100 * __shfl_down_sync(ALL_LANES, id, 2, 8);
    out[id] = make_int4(sum, mixed, __shfl_sync(ALL_LANES, id, 3), __popc(__ballot_sync(ALL_LANES, id < 40)));
}

void shuffles() {
    const std::vector<int4> out = output_of<int4>(64, [](int4* device) { exchange<<<1, 64>>>(device); });
    for (int id = 0; id < 64; ++id) {
        EXPECT(out[id].x == (id < 32 ? 496 : 1520));
        EXPECT(out[id].y == (id % 32 == 0 ? id : id - 1) + 100 * (id % 8 < 6 ? id + 2 : id));
        EXPECT(out[id].z == id / 32 * 32 + 3 && out[id].w == (id < 32 ? 32 : 8));
    }
}

__global__ void gather(int* out) {
    atomicAdd(&out[0], 2);
    atomicMax(&out[1], static_cast<int>(blockIdx.x * threadIdx.x));
    if (atomicCAS(&out[2], 0, 7) == 0) atomicAdd(&out[3], 1);
}

void atomics() {
    EXPECT(output_of<int>(4, [](int* out) { gather<<<10, 50>>>(out); }) == std::vector{1000, 9 * 49, 7, 1});
}

__global__ void calculate(float* out, float two) {
    const float values[] = {rsqrtf(2 * two),
                            __fdividef(7, two),
                            __saturatef(two),
                            __expf(two - 2),
                            fmaf(two, 3, 1),
                            static_cast<float>(__float2int_rn(two + 0.5f)),
                            static_cast<float>(__byte_perm(0x0A0B0C0D, 0, 0x4441)),
                            static_cast<float>(__clz(1) + __ffs(8))};
    for (int i = 0; i < 8; ++i) out[i] = values[i];
}

void maths() {
    const std::vector<float> out = output_of<float>(8, [](float* device) { calculate<<<1, 1>>>(device, 2); });
    const float expected[] = {0.5f, 3.5f, 1, 1, 7, 2, 12, 35};
    for (int i = 0; i < 8; ++i) EXPECT(std::abs(out[i] - expected[i]) < 1e-5f);
}

void streams_and_events() {
    constexpr int COUNT = 1024;
    std::vector<int> host(COUNT);
    std::iota(host.begin(), host.end(), 0);
    const PinnedRegion pinned(host.data(), COUNT * sizeof(int));
    const DeviceBuffer<int> device(COUNT);
    const Stream first, second;
    const Event uploaded;
    GpuTimer timer;
    CUCH(cudaMemcpyAsync(device.data(), host.data(), device.bytes(), cudaMemcpyHostToDevice, first));
    CUCH(cudaEventRecord(uploaded, first));
    CUCH(cudaStreamWaitEvent(second, uploaded));
    timer.start(second);
    count_visits<<<4, COUNT / 4, 0, second>>>(device.data());
    CUCH(cudaMemcpyAsync(host.data(), device.data(), device.bytes(), cudaMemcpyDeviceToHost, second));
    timer.stop(second);
    EXPECT(timer.elapsed_ms() > 0);
    EXPECT(host.front() == 1 && host.back() == COUNT);
}

void refused_launches() {
    const DeviceBuffer<int> device(1);
    // CUDA 13 reports as an invalid value what CUDA 12 calls an invalid configuration.
    const auto is_refused = [&](dim3 grid, dim3 block, std::size_t shared_bytes) {
        count_visits<<<grid, block, shared_bytes>>>(device.data());
        const cudaError_t error = cudaGetLastError();
        return (error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue) &&
               cudaGetLastError() == cudaSuccess;
    };
    EXPECT(is_refused(1, 1025, 0) && is_refused(0, 1, 0) && is_refused(dim3(1, 65536), 1, 0) &&
           is_refused(1, dim3(1, 1, 65), 0));
    EXPECT(is_refused(1, 1, 48 * 1024 + 1) && !is_refused(1, 1, 48 * 1024));
}

void refused_calls() {
    char host[64] = {};
    const DeviceBuffer<char> device(16);
    void* pointer = nullptr;
    EXPECT(cudaMemcpy(device.data(), host, 64, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2D(device.data(), 4, host, 8, 8, 2, cudaMemcpyHostToDevice) ==
           cudaErrorInvalidPitchValue);
    EXPECT(cudaMemcpyToSymbol(offsets, host, 12) == cudaErrorInvalidValue);
    EXPECT(cudaFree(host) == cudaErrorInvalidValue);
    EXPECT(cudaMalloc(&pointer, std::size_t{1} << 50) == cudaErrorMemoryAllocation);
    try {
        CUCH(cudaSetDevice(999));
    } catch (const CudaError& error) {
        const std::string message = error.what();
        EXPECT(message.find("behaviour.cu:") != std::string::npos);
        EXPECT(
            message.find("cudaSetDevice(999) failed with cudaErrorInvalidDevice (invalid device ordinal)") !=
            std::string::npos);
        return;
    }
    throw std::runtime_error("CUCH did not throw");
}

const bool behaviour_is_registered = add_tests({
    {"grids and blocks of three dimensions", three_dimensions},
    {"shared memory, barriers and constant memory", shared_and_constant},
    {"warp shuffles and vector types", shuffles},
    {"atomics", atomics},
    {"maths", maths},
    {"streams, events and pinned memory", streams_and_events},
    {"errors of bad launches", refused_launches},
    {"errors of bad calls", refused_calls},
});

}  // namespace

// Without an argument it lists the tests of this folder; with a number it runs that one.
int main(int argc, char** argv) {
    try {
        if (argc > 1) {
            all_tests().at(std::stoi(argv[1]) - 1).second();
        } else {
            for (const auto& test : all_tests()) std::puts(test.first);
        }
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
    return 0;
}
