#include <algorithm>

#include "mean.hpp"

void serial_mean(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow) {
    for (int y = 0; y < src.height(); ++y) {
        const int top = std::max(y - halfwindow, 0);
        const int bottom = std::min(y + halfwindow, src.height() - 1);
        for (int x = 0; x < src.width(); ++x) {
            const int left = std::max(x - halfwindow, 0);
            const int right = std::min(x + halfwindow, src.width() - 1);

            int sum = 0;
            for (int sy = top; sy <= bottom; ++sy) {
                for (int sx = left; sx <= right; ++sx) sum += src(sx, sy);
            }
            const int count = (bottom - top + 1) * (right - left + 1);
            dest(x, y) = static_cast<uint8_t>(sum / count);
        }
    }
}
