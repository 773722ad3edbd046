#include <cstdlib>

#include "blur.hpp"

namespace {

float blur_pixel(const Image<float>& src, int x, int y, int radius) {
    // The reference adds up in double, so that it can judge code that works in float.
    double sum = 0;
    double weight_sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const int sx = x + dx;
            const int sy = y + dy;
            if (sx < 0 || sx >= src.width() || sy < 0 || sy >= src.height()) continue;

            const int distance = std::abs(dx) + std::abs(dy);
            const float weight = distance == 0 ? CENTRE_WEIGHT : 1.0f / distance;
            sum += weight * src(sx, sy);
            weight_sum += weight;
        }
    }
    return static_cast<float>(sum / weight_sum);
}

}  // namespace

void serial_blur(const Image<float>& src, Image<float>& dest, int radius) {
    for (int y = 0; y < src.height(); ++y) {
        for (int x = 0; x < src.width(); ++x) {
            dest(x, y) = blur_pixel(src, x, y, radius);
        }
    }
}
