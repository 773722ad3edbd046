// The input or output of any exercise.
#pragma once

#include <cstring>
#include <vector>

#include "grader/worker/protocol.hpp"
#include "starter/common/image.hpp"

struct Array {
    Shape shape;
    std::vector<unsigned char> bytes;

    Array() = default;
    explicit Array(Shape size) : shape(size), bytes(size.bytes()) {}

    template <typename T>
    explicit Array(const Image<T>& image)
        : Array({image.width(), image.height(), image.channels(),
                 sizeof(T) == 1 ? SampleType::Byte : SampleType::Float}) {
        std::memcpy(bytes.data(), image.data(), bytes.size());
    }

    template <typename T>
    Image<T> image() const {
        Image<T> result(shape.width, shape.height, shape.channels);
        std::memcpy(result.data(), bytes.data(), bytes.size());
        return result;
    }

    bool is_float() const { return shape.type == SampleType::Float; }
    float white() const { return is_float() ? 1 : UINT8_MAX; }
    float* floats() { return reinterpret_cast<float*>(bytes.data()); }
    const float* floats() const { return reinterpret_cast<const float*>(bytes.data()); }

    std::size_t index(int x, int y, int channel = 0) const {
        return y * shape.row_samples() + static_cast<std::size_t>(x) * shape.channels + channel;
    }
    float operator[](std::size_t sample) const {
        return is_float() ? floats()[sample] : static_cast<float>(bytes[sample]);
    }
    void set(std::size_t sample, float value) {
        if (is_float()) {
            floats()[sample] = value;
        } else {
            bytes[sample] = static_cast<unsigned char>(value);
        }
    }

    bool holds_poison(std::size_t sample, unsigned char poison) const {
        for (std::size_t i = 0; i < shape.sample_bytes(); ++i) {
            if (bytes[sample * shape.sample_bytes() + i] != poison) return false;
        }
        return true;
    }
};

// The part of `array` that starts at (left, top). Where it reaches outside, it repeats the nearest pixel
// or holds zeros.
enum class Outside { Nearest, Zero };
Array cut_out(const Array& array, int left, int top, int width, int height, Outside outside = Outside::Zero);

// Which samples of a result are wrong.
struct Difference {
    std::vector<bool> wrong;  // empty when none is
    std::size_t count = 0;
    bool acceptable = true;

    // Whether any channel of that pixel is wrong. `array` is either of the two that were compared.
    bool is_wrong_at(const Array& array, int x, int y) const {
        for (int c = 0; c < array.shape.channels && count > 0; ++c) {
            if (wrong[array.index(x, y, c)]) return true;
        }
        return false;
    }
};

// NaN is never within the tolerance.
Difference compare_samples(const Array& expected, const Array& actual, double tolerance);
