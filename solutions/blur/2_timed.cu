// Stage 2, timed: the naive kernel, with a clock on every step.
//
// The first run on the GPU is slower than the CPU, and these times show why: the first CUDA call of a
// process creates the context, which costs more than all the other steps together. The kernel is the
// smallest part.
//
// A launch only queues the kernel, and an upload may return before its last bytes have arrived. So
// every step waits for the GPU before the clock is read.
#include "blur.hpp"

constexpr int BLOCK_WIDTH = 32;
constexpr int BLOCK_HEIGHT = 8;

__global__ void blur_kernel(const float* src, float* dest, int width, int height, int radius) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;  // the last blocks hang over the edge

    float sum = 0;
    float weight_sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        // Each row is added up by itself: one float sum over a very large window would lose digits.
        float row_sum = 0;
        float row_weight = 0;
        for (int dx = -radius; dx <= radius; ++dx) {
            const int sx = x + dx;
            const int sy = y + dy;
            if (sx < 0 || sx >= width || sy < 0 || sy >= height) continue;

            const int distance = abs(dx) + abs(dy);
            const float weight = distance == 0 ? CENTRE_WEIGHT : 1.0f / distance;
            row_sum += weight * src[sy * width + sx];
            row_weight += weight;
        }
        sum += row_sum;
        weight_sum += row_weight;
    }
    dest[y * width + x] = sum / weight_sum;
}

void cuda_blur(const Image<float>& src, Image<float>& dest, int radius) {
    const int width = src.width();
    const int height = src.height();
    const size_t bytes = src.size() * sizeof(float);
    Stopwatch stopwatch;

    CUCH(cudaFree(nullptr));  // frees nothing, but needs the context
    report_time("context", stopwatch.lap_ms());

    float* device_src = nullptr;
    float* device_dest = nullptr;
    CUCH(cudaMalloc(&device_src, bytes));
    CUCH(cudaMalloc(&device_dest, bytes));
    report_time("allocation", stopwatch.lap_ms());

    CUCH(cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice));
    CUCH(cudaDeviceSynchronize());
    report_time("upload", stopwatch.lap_ms());

    const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
    const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    blur_kernel<<<grid, block>>>(device_src, device_dest, width, height, radius);
    CUCH(cudaGetLastError());
    CUCH(cudaDeviceSynchronize());  // without this, the clock would time the launch alone
    report_time("kernel", stopwatch.lap_ms());

    CUCH(cudaMemcpy(dest.data(), device_dest, bytes, cudaMemcpyDeviceToHost));
    report_time("download", stopwatch.lap_ms());

    CUCH(cudaFree(device_src));
    CUCH(cudaFree(device_dest));
}
