#pragma once

#include "../common/lab.hpp"

constexpr float CENTRE_WEIGHT = 5.0f;

// Each pixel of `dest` becomes the weighted mean of the (2 radius + 1)^2 pixels of `src` around it.
// The pixel at offset (dx, dy) weighs 1 / (|dx| + |dy|), and the centre weighs CENTRE_WEIGHT. Pixels
// outside the image are skipped, and so are their weights.
//
// Both images have one channel with values 0..1, and `dest` arrives at the size of `src`.
void serial_blur(const Image<float>& src, Image<float>& dest, int radius);
void cuda_blur(const Image<float>& src, Image<float>& dest, int radius);
