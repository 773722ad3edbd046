#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "huge_pages.hpp"

constexpr int MAX_IMAGE_SIDE = 65535;
constexpr long long MAX_IMAGE_PIXELS = 1LL << 28;
constexpr int MAX_RADIUS = 255;        // the most that the programs accept
constexpr int MAX_GRADED_RADIUS = 32;  // the most that your code has to handle

// Throws, naming the limit, unless the lab handles an image of this size.
inline void check_image_size(long long width, long long height) {
    const std::string size = "the image is " + std::to_string(width) + "x" + std::to_string(height);
    if (width < 1 || height < 1) throw std::runtime_error(size + ", so it has no pixels");
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE) {
        throw std::runtime_error(size + ", too large: the limit is 65535 pixels a side. Scale it down.");
    }
    if (width * height > MAX_IMAGE_PIXELS) {
        throw std::runtime_error(size + ", too large: the limit is 2^28 (268435456) pixels. Scale it down.");
    }
}

// For code whose tables or tiles are sized for the graded radii only.
inline void require_graded_radius(int radius) {
    if (radius > MAX_GRADED_RADIUS) {
        throw std::runtime_error("radius " + std::to_string(radius) + " is past this version's limit of " +
                                 std::to_string(MAX_GRADED_RADIUS) + ". Use a smaller one, or `serial`.");
    }
}

// An image in host memory: row after row with no padding, and the channels of a pixel side by side.
// Channel c of pixel (x, y) is data()[(y * width() + x) * channels() + c].
template <typename T>
class Image {
public:
    Image() = default;
    Image(int width, int height, int channels = 1) : width_(width), height_(height), channels_(channels) {
        check_image_size(width, height);
        samples_.resize(static_cast<std::size_t>(width) * height * channels);
    }

    int width() const { return width_; }
    int height() const { return height_; }
    int channels() const { return channels_; }
    std::size_t size() const { return samples_.size(); }  // in samples, not in bytes
    std::size_t bytes() const { return size() * sizeof(T); }

    T* data() { return samples_.data(); }
    const T* data() const { return samples_.data(); }

    T& operator()(int x, int y, int channel = 0) { return samples_[index(x, y, channel)]; }
    const T& operator()(int x, int y, int channel = 0) const { return samples_[index(x, y, channel)]; }

private:
    std::size_t index(int x, int y, int channel) const {
        return (static_cast<std::size_t>(y) * width_ + x) * channels_ + channel;
    }

    int width_ = 0;
    int height_ = 0;
    int channels_ = 1;
    std::vector<T, HugePageAllocator<T>> samples_;
};
