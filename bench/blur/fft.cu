// Convolution by cuFFT at its most favourable: plans and the weights' transform are kept between calls,
// and the image wraps around at the border, so that 8192 needs no padding to a slower size.
#include <cufft.h>

#include <memory>

#include "bench/blur/weights.hpp"

namespace {

constexpr int THREADS = 256;

void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT returned status " + std::to_string(result));
}

int power_of_two_from(int size) {
    int power = 1;
    while (power < size) power *= 2;
    return power;
}

// The transform of symmetric weights is real, which halves what the product has to read.
__global__ void keep_real_part(const float2* spectrum, float* gains, int count, float scale) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count) gains[i] = spectrum[i].x * scale;
}

__global__ void multiply(float2* spectrum, const float* gains, int count) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count) spectrum[i] = make_float2(spectrum[i].x * gains[i], spectrum[i].y * gains[i]);
}

struct Convolution {
    int width, height, radius, count, blocks;
    DeviceBuffer<float> input, output, gains;
    DeviceBuffer<float2> spectrum;
    cufftHandle forward = 0, backward = 0;

    Convolution(int columns, int rows, int reach)
        : width(columns),
          height(rows),
          radius(reach),
          count((width / 2 + 1) * height),
          blocks((count + THREADS - 1) / THREADS),
          input(static_cast<size_t>(width) * height),
          output(static_cast<size_t>(width) * height),
          gains(count),
          spectrum(count) {
        check(cufftPlan2d(&forward, height, width, CUFFT_R2C));
        check(cufftPlan2d(&backward, height, width, CUFFT_C2R));
        Image<float> mask(width, height);
        const std::vector<float> weights = normalised_weights(radius);
        const int window = 2 * radius + 1;
        for (int i = 0; i < window * window; ++i) {
            mask((i % window - radius + width) % width, (i / window - radius + height) % height) +=
                weights[i];
        }
        input.upload(mask.data());
        check(cufftExecR2C(forward, input.data(), spectrum.data()));
        keep_real_part<<<blocks, THREADS>>>(spectrum.data(), gains.data(), count, 1.0f / mask.size());
        CUCH(cudaGetLastError());
    }

    ~Convolution() {
        cufftDestroy(forward);
        cufftDestroy(backward);
    }
};

}  // namespace

void cuda_blur(const Image<float>& src, Image<float>& dest, int radius) {
    static std::unique_ptr<Convolution> plan;
    const int width = power_of_two_from(src.width()), height = power_of_two_from(src.height());
    if (!plan || plan->width != width || plan->height != height || plan->radius != radius) {
        plan.reset();
        plan = std::make_unique<Convolution>(width, height, radius);
    }
    const size_t row_bytes = src.width() * sizeof(float), pitch = width * sizeof(float);
    CUCH(cudaMemcpy2D(plan->input.data(), pitch, src.data(), row_bytes, row_bytes, src.height(),
                      cudaMemcpyHostToDevice));
    check(cufftExecR2C(plan->forward, plan->input.data(), plan->spectrum.data()));
    multiply<<<plan->blocks, THREADS>>>(plan->spectrum.data(), plan->gains.data(), plan->count);
    CUCH(cudaGetLastError());
    check(cufftExecC2R(plan->backward, plan->spectrum.data(), plan->output.data()));
    CUCH(cudaMemcpy2D(dest.data(), row_bytes, plan->output.data(), pitch, row_bytes, src.height(),
                      cudaMemcpyDeviceToHost));
}
