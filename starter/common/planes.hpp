// Between the images in files (1 to 4 channels of bytes) and the ones that the filters take.
#pragma once

#include <cmath>
#include <type_traits>

#include "image.hpp"

inline bool has_alpha(const Image<uint8_t>& image) {
    return image.channels() % 2 == 0;
}

inline int colour_channels(const Image<uint8_t>& image) {
    return image.channels() < 3 ? 1 : 3;
}

// The same picture with alpha dropped, or grey repeated as RGB, or both.
inline Image<uint8_t> with_channels(const Image<uint8_t>& image, int channels) {
    Image<uint8_t> result(image.width(), image.height(), channels);
    for (std::size_t pixel = 0; pixel < result.size() / channels; ++pixel) {
        for (int c = 0; c < channels; ++c) {
            const int from = c == 3 ? image.channels() - 1 : c % colour_channels(image);
            result.data()[pixel * channels + c] = image.data()[pixel * image.channels() + from];
        }
    }
    return result;
}

// round(255 v), and something visible for the values of a broken kernel, NaN included.
inline uint8_t to_byte(float value) {
    if (!(value > 0)) return 0;
    return value >= 1 ? UINT8_MAX : static_cast<uint8_t>(std::lround(value * 255.0));
}

// Calls filter(src, dest) on each colour plane in turn. Float planes hold 0..1. Alpha is kept as it is.
template <typename T, typename Filter>
Image<uint8_t> filter_planes(Image<uint8_t> image, Filter filter) {
    constexpr T scale = std::is_same_v<T, float> ? UINT8_MAX : 1;
    Image<T> src(image.width(), image.height());
    for (int c = 0; c < colour_channels(image); ++c) {
        Image<T> dest(image.width(), image.height());
        uint8_t* samples = image.data() + c;
        for (std::size_t i = 0; i < src.size(); ++i) src.data()[i] = samples[i * image.channels()] / scale;
        filter(src, dest);
        for (std::size_t i = 0; i < src.size(); ++i) {
            if constexpr (std::is_same_v<T, float>) {
                samples[i * image.channels()] = to_byte(dest.data()[i]);
            } else {
                samples[i * image.channels()] = dest.data()[i];
            }
        }
    }
    return image;
}

// Calls filter(src, dest) once, on interleaved RGB. Grey stays grey, and alpha is kept as it is.
template <typename Filter>
Image<uint8_t> filter_rgb(Image<uint8_t> image, Filter filter) {
    Image<uint8_t> dest(image.width(), image.height(), 3);
    filter(with_channels(image, 3), dest);
    for (std::size_t pixel = 0; pixel < dest.size() / 3; ++pixel) {
        for (int c = 0; c < colour_channels(image); ++c) {
            image.data()[pixel * image.channels() + c] = dest.data()[pixel * 3 + c];
        }
    }
    return image;
}
