// Stage 1, naive: the repaired kernel, and the host side that it lacked.
//
// The kernel had two faults. Its loop read the centre pixel (x, y) each time, not the neighbour
// (sx, sy). And its pixels were plain char, which is signed here, so that 200 counted as -56.
#include <cmath>

#include "mean.hpp"

__global__ void mean_kernel(const uint8_t* src, uint8_t* dest, int width, int height, int halfwindow) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    int sum = 0;
    int count = 0;
    for (int sy = max(y - halfwindow, 0); sy <= min(y + halfwindow, height - 1); ++sy) {
        for (int sx = max(x - halfwindow, 0); sx <= min(x + halfwindow, width - 1); ++sx) {
            sum += src[sy * width + sx];
            ++count;
        }
    }
    dest[y * width + x] = sum / count;
}

void cuda_mean(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow) {
    const int width = src.width();
    const int height = src.height();

    int max_threads = 0;
    CUCH(cudaDeviceGetAttribute(&max_threads, cudaDevAttrMaxThreadsPerBlock, 0));
    const int side = static_cast<int>(std::sqrt(max_threads));
    const dim3 block(side, side);
    const dim3 grid((width + side - 1) / side, (height + side - 1) / side);

    uint8_t* device_src = nullptr;
    uint8_t* device_dest = nullptr;
    CUCH(cudaMalloc(&device_src, src.bytes()));
    CUCH(cudaMalloc(&device_dest, dest.bytes()));
    CUCH(cudaMemcpy(device_src, src.data(), src.bytes(), cudaMemcpyHostToDevice));

    mean_kernel<<<grid, block>>>(device_src, device_dest, width, height, halfwindow);
    CUCH(cudaGetLastError());

    CUCH(cudaMemcpy(dest.data(), device_dest, dest.bytes(), cudaMemcpyDeviceToHost));
    CUCH(cudaFree(device_src));
    CUCH(cudaFree(device_dest));
}
