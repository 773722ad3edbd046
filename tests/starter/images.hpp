// What the tests of images and programs share.
#pragma once

#include "grader/core/array.hpp"

inline bool is_close(const Image<uint8_t>& a, const Image<uint8_t>& b, int levels = 0) {
    return a.width() == b.width() && a.size() == b.size() &&
           compare_samples(Array(a), Array(b), levels).acceptable;
}

inline Image<uint8_t> ramp(int channels) {
    Image<uint8_t> image(13, 7, channels);
    for (std::size_t i = 0; i < image.size(); ++i) image.data()[i] = static_cast<uint8_t>(i * 37 + 1);
    return image;
}
