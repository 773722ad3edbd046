#pragma once

#include "../common/lab.hpp"

constexpr int SOBEL_RADIUS = 2;
constexpr int SOBEL_TAPS = 2 * SOBEL_RADIUS + 1;
constexpr int SOBEL_DIVISOR = 8;
constexpr int RGB = 3;

// Edge strength with two 5x5 masks, for each channel alone. gx is the derivative (-1, -2, 0, 2, 1)
// along x, smoothed by (1, 4, 6, 4, 1) along y; gy is the same with x and y exchanged. Pixels outside
// the image count as zero. The result is min(255, sqrt(gx^2 + gy^2) / 8), truncated.
//
// Both images are interleaved RGB, and `dest` arrives at the size of `src`. The CUDA version may
// differ from the serial one by 2 levels.
void serial_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest);
void cuda_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest);
