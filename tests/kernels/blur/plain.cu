// A right blur with one thread a pixel, for tests to change.
#include "blur.hpp"

constexpr int BLOCK_WIDTH = 32;
constexpr int BLOCK_HEIGHT = 8;

__global__ void blur_kernel(const float* src, float* dest, int width, int height, int radius) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    float sum = 0;
    float weight_sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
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

    float* device_src = nullptr;
    float* device_dest = nullptr;
    CUCH(cudaMalloc(&device_src, bytes));
    CUCH(cudaMalloc(&device_dest, bytes));
    CUCH(cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice));

    const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
    const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    blur_kernel<<<grid, block>>>(device_src, device_dest, width, height, radius);
    CUCH(cudaGetLastError());

    CUCH(cudaMemcpy(dest.data(), device_dest, bytes, cudaMemcpyDeviceToHost));
    CUCH(cudaFree(device_src));
    CUCH(cudaFree(device_dest));
}
