// NPP's general convolution with the gx mask alone: half of the masks, and no magnitude.
#include "bench/peers.hpp"
#include "sobel.hpp"

void cuda_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    std::vector<int> weights;
    for (const int smoothing : {1, 4, 6, 4, 1}) {
        for (const int derivative : {1, 2, 0, -2, -1}) {
            weights.push_back(smoothing * derivative);  // NPP mirrors its mask
        }
    }
    DeviceBuffer<int> mask(weights.size());
    mask.upload(weights.data());
    run_npp(src, dest,
            [&](const uint8_t* from, uint8_t* to, int pitch, NppiSize size, NppStreamContext context) {
                return nppiFilterBorder_8u_C3R_Ctx(from, pitch, size, {0, 0}, to, pitch, size, mask.data(),
                                                   {SOBEL_TAPS, SOBEL_TAPS}, {SOBEL_RADIUS, SOBEL_RADIUS},
                                                   SOBEL_DIVISOR, NPP_BORDER_REPLICATE, context);
            });
}
