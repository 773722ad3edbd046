// The size and the type of one buffer that a student's function reads or fills.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

enum class SampleType { Byte, Float, Int, Unsigned, Long, UnsignedLong, Double };

template <typename T>
constexpr SampleType sample_type_of() {
    static_assert(
        std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8 || std::is_same_v<T, std::uint8_t>),
        "samples are uint8_t, or integers or floats of 32 or 64 bits");
    if (sizeof(T) == 1) return SampleType::Byte;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? SampleType::Float : SampleType::Double;
    if (std::is_signed_v<T>) return sizeof(T) == 4 ? SampleType::Int : SampleType::Long;
    return sizeof(T) == 4 ? SampleType::Unsigned : SampleType::UnsignedLong;
}

// Calls `visit` with a zero of the C++ type.
template <typename Visit>
auto visit_type(SampleType type, Visit visit) {
    if (type == SampleType::Byte) return visit(std::uint8_t{});
    if (type == SampleType::Float) return visit(float{});
    if (type == SampleType::Int) return visit(std::int32_t{});
    if (type == SampleType::Unsigned) return visit(std::uint32_t{});
    if (type == SampleType::Long) return visit(std::int64_t{});
    if (type == SampleType::UnsignedLong) return visit(std::uint64_t{});
    return visit(double{});
}

// Row after row, with the channels of a cell side by side. A plain list is one row, which may be empty.
struct Shape {
    int width = 0, height = 0, channels = 1;
    SampleType type = SampleType::Byte;

    template <typename T>
    static Shape of(int width, int height = 1) {
        return {width, height, 1, sample_type_of<T>()};
    }

    std::size_t row_samples() const { return static_cast<std::size_t>(width) * channels; }
    std::size_t samples() const { return row_samples() * height; }
    std::size_t sample_bytes() const {
        return visit_type(type, [](auto zero) { return sizeof zero; });
    }
    std::size_t bytes() const { return samples() * sample_bytes(); }
};
