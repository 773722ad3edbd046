// 16-bit floats, one at a time. Every operation rounds to 16 bits, as on the GPU.
#pragma once

#include "cuda_runtime.h"

class __half {
public:
    __half() = default;
    __half(float value) : value_(static_cast<_Float16>(value)) {}
    operator float() const { return static_cast<float>(value_); }

private:
    _Float16 value_;
};
using half = __half;

#define EMU_HALF_OPERATOR(op, name)                            \
    inline __half name(__half a, __half b) {                   \
        return static_cast<float>(a) op static_cast<float>(b); \
    }                                                          \
    inline __half operator op(__half a, __half b) {            \
        return name(a, b);                                     \
    }                                                          \
    inline __half& operator op## = (__half & a, __half b) {    \
        return a = name(a, b);                                 \
    }
EMU_HALF_OPERATOR(+, __hadd)
EMU_HALF_OPERATOR(-, __hsub)
EMU_HALF_OPERATOR(*, __hmul)
EMU_HALF_OPERATOR(/, __hdiv)
#undef EMU_HALF_OPERATOR

// clang-format off
inline __half operator-(__half a) { return -static_cast<float>(a); }
inline __half __hfma(__half a, __half b, __half c) { return fmaf(a, b, c); }
inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline __half __int2half_rn(int value) { return static_cast<float>(value); }
inline float __half2float(__half value) { return value; }
inline __half hsqrt(__half value) { return sqrtf(value); }
// clang-format on
