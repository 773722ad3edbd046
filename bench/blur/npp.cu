// NPP's general convolution. It repeats the nearest pixel at the border.
#include "bench/blur/weights.hpp"
#include "bench/peers.hpp"

void cuda_blur(const Image<float>& src, Image<float>& dest, int radius) {
    const std::vector<float> weights = normalised_weights(radius);
    DeviceBuffer<float> mask(weights.size());
    mask.upload(weights.data());
    const int window = 2 * radius + 1;
    run_npp(src, dest, [&](const float* from, float* to, int pitch, NppiSize size, NppStreamContext context) {
        return nppiFilterBorder_32f_C1R_Ctx(from, pitch, size, {0, 0}, to, pitch, size, mask.data(),
                                            {window, window}, {radius, radius}, NPP_BORDER_REPLICATE,
                                            context);
    });
}
