// Stage 1, coalesced: one thread a sample.
//
// With a thread a row, the 32 threads of a warp read bytes that lie a whole row apart: 32 memory
// transactions for 32 bytes. A few thousand threads cannot fill the card either. Here neighbouring
// threads take neighbouring bytes. A row is just 3 * width samples, whose neighbours are 3 apart.
#include "sobel.hpp"

constexpr int BLOCK_WIDTH = 64;
constexpr int BLOCK_HEIGHT = 4;

__global__ void sobel(const uint8_t* src, uint8_t* dest, int row_samples, int height) {
    const double derivative[SOBEL_TAPS] = {-1, -2, 0, 2, 1};
    const double smoothing[SOBEL_TAPS] = {1, 4, 6, 4, 1};

    const int x = blockIdx.x * blockDim.x + threadIdx.x;  // counts samples, not pixels
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= row_samples || y >= height) return;

    double gx = 0;
    double gy = 0;
    for (int j = 0; j < SOBEL_TAPS; ++j) {
        for (int i = 0; i < SOBEL_TAPS; ++i) {
            const int sx = x + (i - SOBEL_RADIUS) * RGB;
            const int sy = y + j - SOBEL_RADIUS;
            if (sx < 0 || sx >= row_samples || sy < 0 || sy >= height) continue;

            const double value = src[sy * row_samples + sx];
            gx += derivative[i] * smoothing[j] * value;
            gy += smoothing[i] * derivative[j] * value;
        }
    }
    const double strength = sqrt(gx * gx + gy * gy) / SOBEL_DIVISOR;
    dest[y * row_samples + x] = static_cast<uint8_t>(fmin(255.0, strength));
}

void cuda_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    DeviceBuffer<uint8_t> device_src(src.size());
    DeviceBuffer<uint8_t> device_dest(dest.size());
    device_src.upload(src.data());

    const int row_samples = src.width() * RGB;
    const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
    const dim3 grid((row_samples + BLOCK_WIDTH - 1) / BLOCK_WIDTH, (src.height() + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT);
    sobel<<<grid, block>>>(device_src.data(), device_dest.data(), row_samples, src.height());
    CUCH(cudaGetLastError());

    device_dest.download(dest.data());
}
