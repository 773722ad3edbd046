#include "grader/core/array.hpp"

#include <algorithm>
#include <cmath>

Array cut_out(const Array& array, int left, int top, int width, int height, Outside outside) {
    Array part({width, height, array.shape.channels, array.shape.type});
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const int sx = std::clamp(left + x, 0, array.shape.width - 1);
            const int sy = std::clamp(top + y, 0, array.shape.height - 1);
            if (outside == Outside::Zero && (sx != left + x || sy != top + y)) continue;
            for (int c = 0; c < part.shape.channels; ++c) {
                part.set(part.index(x, y, c), array[array.index(sx, sy, c)]);
            }
        }
    }
    return part;
}

namespace {

template <typename T>
Difference compare_all(const T* expected, const T* actual, std::size_t samples, float tolerance) {
    const auto is_wrong = [&](std::size_t i) { return !(std::abs(expected[i] - actual[i]) <= tolerance); };
    Difference difference;
    for (std::size_t i = 0; i < samples; ++i) {
        difference.count += is_wrong(i);  // alone, so that it vectorises
    }
    if (difference.count == 0) return difference;
    difference.acceptable = false;
    difference.wrong.resize(samples);
    for (std::size_t i = 0; i < samples; ++i) difference.wrong[i] = is_wrong(i);
    return difference;
}

}  // namespace

Difference compare_samples(const Array& expected, const Array& actual, double tolerance) {
    const std::size_t samples = expected.shape.samples();
    return expected.is_float()
               ? compare_all(expected.floats(), actual.floats(), samples, static_cast<float>(tolerance))
               : compare_all(expected.bytes.data(), actual.bytes.data(), samples,
                             static_cast<float>(tolerance));
}
