// NPP's box filter. It repeats the nearest pixel at the border.
#include "average.hpp"
#include "bench/peers.hpp"

void cuda_average(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow) {
    const int window = 2 * halfwindow + 1;
    run_npp(src, dest,
            [&](const uint8_t* from, uint8_t* to, int pitch, NppiSize size, NppStreamContext context) {
                return nppiFilterBoxBorder_8u_C1R_Ctx(from, pitch, size, {0, 0}, to, pitch, size,
                                                      {window, window}, {halfwindow, halfwindow},
                                                      NPP_BORDER_REPLICATE, context);
            });
}
