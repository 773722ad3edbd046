// Stage 1, naive: one thread for each element of C, with the row taken from x, as in c[x][y].
//
// A step of the sum is 2 operations, a multiplication and an addition, and loads 8 bytes: 4 bytes an
// operation. The GPU moves more than that. The 32 lanes of a warp are in 32 rows of A, so a step touches 32
// sectors of A and one of B. That is 33 x 32 bytes for 64 operations, or 16.5 bytes an operation.
#include "matmul.hpp"

constexpr int BLOCK_X = 32;
constexpr int BLOCK_Y = 8;

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.x * BLOCK_X + threadIdx.x;
    const int column = blockIdx.y * BLOCK_Y + threadIdx.y;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

void cuda_matmul(const std::vector<float>& a, const std::vector<float>& b, std::vector<float>& c, int m,
                 int n, int k) {
    const DeviceBuffer<float> device_a(a), device_b(b), device_c(c.size());

    const dim3 block(BLOCK_X, BLOCK_Y);
    const dim3 grid((m + BLOCK_X - 1) / BLOCK_X, (n + BLOCK_Y - 1) / BLOCK_Y);
    multiply<<<grid, block>>>(device_a.data(), device_b.data(), device_c.data(), m, n, k);
    CUCH(cudaGetLastError());

    device_c.download(c.data());
}
