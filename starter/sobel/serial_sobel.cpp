#include <algorithm>
#include <cmath>

#include "sobel.hpp"

namespace {

constexpr int DERIVATIVE[SOBEL_TAPS] = {-1, -2, 0, 2, 1};
constexpr int SMOOTHING[SOBEL_TAPS] = {1, 4, 6, 4, 1};

uint8_t edge_strength(const Image<uint8_t>& src, int x, int y, int channel) {
    int gx = 0;
    int gy = 0;
    for (int j = 0; j < SOBEL_TAPS; ++j) {
        for (int i = 0; i < SOBEL_TAPS; ++i) {
            const int sx = x + i - SOBEL_RADIUS;
            const int sy = y + j - SOBEL_RADIUS;
            if (sx < 0 || sx >= src.width() || sy < 0 || sy >= src.height()) continue;

            gx += DERIVATIVE[i] * SMOOTHING[j] * src(sx, sy, channel);
            gy += SMOOTHING[i] * DERIVATIVE[j] * src(sx, sy, channel);
        }
    }
    return static_cast<uint8_t>(std::min(255.0, std::sqrt(gx * gx + gy * gy) / SOBEL_DIVISOR));
}

}  // namespace

void serial_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    for (int y = 0; y < src.height(); ++y) {
        for (int x = 0; x < src.width(); ++x) {
            for (int channel = 0; channel < RGB; ++channel) {
                dest(x, y, channel) = edge_strength(src, x, y, channel);
            }
        }
    }
}
