#pragma once

#include "../common/lab.hpp"

// Each pixel of `dest` becomes the mean of the (2 halfwindow + 1)^2 pixels of `src` around it. The
// window is clipped to the image, the sum is divided by the number of pixels left in it, and the
// result is truncated.
//
// Both images have one channel, and `dest` arrives at the size of `src`.
void serial_mean(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow);
void cuda_mean(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow);
