// 16-bit floats, singly and in pairs. Every operation rounds to 16 bits, as on the GPU.
#pragma once

#include <cstdint>

#include "cuda_runtime.h"

namespace emu {

inline double power_of_two(int exponent) {
    return same_bits<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

inline unsigned short round_to_half(double value) {
    constexpr double ROUNDS_TO_INFINITY = 65520;
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const double size = fabs(value);
    if (!(size < ROUNDS_TO_INFINITY)) return std::isnan(value) ? 0x7FFF : sign | 0x7C00;
    const int exponent = max(static_cast<int>(same_bits<std::uint64_t>(size) >> 52) - 1023, -14);
    return sign | (((exponent + 14) << 10) + static_cast<int>(rint(size * power_of_two(10 - exponent))));
}

inline float widen_half(unsigned short bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double finite = (exponent > 0 ? fraction + 1024 : fraction) * power_of_two(max(exponent, 1) - 25);
    const double size = exponent < 31 ? finite : fraction == 0 ? INFINITY : NAN;
    return static_cast<float>(bits >> 15 != 0 ? -size : size);
}

}  // namespace emu

struct __half {
    __half() = default;
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    __half(T value) : bits(emu::round_to_half(value)) {}
    operator float() const { return emu::widen_half(bits); }

    unsigned short bits;
};

struct alignas(4) __half2 {
    __half2() = default;
    __half2(__half low, __half high) : x(low), y(high) {}

    __half x, y;
};
using half = __half;
using half2 = __half2;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are operators
#define EMU_HALF_UNARY(name, pair, result)                                                 \
    inline __half name(__half value) { const double a = value; return result; }            \
    inline __half2 pair(__half2 a) { return {name(a.x), name(a.y)}; }
#define EMU_HALF_BINARY(name, pair, result)                                                \
    inline __half name(__half x, __half y) { const double a = x, b = y; return result; }   \
    inline __half2 pair(__half2 a, __half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define EMU_HALF_OPERATOR(op, name, pair)                                                  \
    EMU_HALF_BINARY(name, pair, a op b)                                                    \
    inline __half operator op(__half a, __half b) { return name(a, b); }                   \
    inline __half2 operator op(__half2 a, __half2 b) { return pair(a, b); }                \
    inline __half& operator op##=(__half& a, __half b) { return a = name(a, b); }          \
    inline __half2& operator op##=(__half2& a, __half2 b) { return a = pair(a, b); }
#define EMU_HALF_COMPARISON(op, name)                                                      \
    inline bool name(__half a, __half b) { return static_cast<float>(a) op static_cast<float>(b); } \
    inline __half2 name##2(__half2 a, __half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
EMU_HALF_OPERATOR(+, __hadd, __hadd2) EMU_HALF_OPERATOR(-, __hsub, __hsub2)
EMU_HALF_OPERATOR(*, __hmul, __hmul2) EMU_HALF_OPERATOR(/, __hdiv, __h2div)
// -0 counts as less than +0.
EMU_HALF_BINARY(__hmin, __hmin2, a != b ? fmin(a, b) : std::signbit(a) ? a : b)
EMU_HALF_BINARY(__hmax, __hmax2, a != b ? fmax(a, b) : std::signbit(a) ? b : a)
EMU_HALF_BINARY(__hadd_sat, __hadd2_sat, fmin(fmax(a + b, 0), 1)) EMU_HALF_BINARY(__hmul_sat, __hmul2_sat, fmin(fmax(a * b, 0), 1))
EMU_HALF_UNARY(__hneg, __hneg2, -a) EMU_HALF_UNARY(__habs, __habs2, fabs(a)) EMU_HALF_UNARY(hrcp, h2rcp, 1 / a)
EMU_HALF_UNARY(hsqrt, h2sqrt, sqrt(a)) EMU_HALF_UNARY(hrsqrt, h2rsqrt, 1 / sqrt(a)) EMU_HALF_UNARY(hexp, h2exp, exp(a))
EMU_HALF_UNARY(hlog, h2log, log(a)) EMU_HALF_UNARY(hsin, h2sin, sin(a)) EMU_HALF_UNARY(hcos, h2cos, cos(a))
EMU_HALF_UNARY(hrint, h2rint, rint(a)) EMU_HALF_UNARY(hfloor, h2floor, floor(a)) EMU_HALF_UNARY(hceil, h2ceil, ceil(a))
EMU_HALF_UNARY(htrunc, h2trunc, trunc(a))
EMU_HALF_COMPARISON(==, __heq) EMU_HALF_COMPARISON(!=, __hneu) EMU_HALF_COMPARISON(<, __hlt) EMU_HALF_COMPARISON(<=, __hle)
EMU_HALF_COMPARISON(>, __hgt) EMU_HALF_COMPARISON(>=, __hge)
#undef EMU_HALF_UNARY
#undef EMU_HALF_BINARY
#undef EMU_HALF_OPERATOR
#undef EMU_HALF_COMPARISON
// NOLINTEND(bugprone-macro-parentheses)

inline bool __hne(__half a, __half b) { return __hlt(a, b) || __hgt(a, b); }
inline bool __hisnan(__half a) { return __hneu(a, a); }
inline __half operator-(__half a) { return __hneg(a); }
inline __half2 operator-(__half2 a) { return __hneg2(a); }
inline __half __hfma(__half a, __half b, __half c) { return fma(double{a}, double{b}, double{c}); }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline __half __double2half(double value) { return value; }
inline __half __int2half_rn(int value) { return value; }
inline __half __uint2half_rn(unsigned value) { return value; }
inline __half __short2half_rn(short value) { return value; }
inline __half __ushort2half_rn(unsigned short value) { return value; }
inline float __half2float(__half value) { return value; }
inline int __half2int_rn(__half value) { return __float2int_rn(value); }
inline int __half2int_rz(__half value) { return __float2int_rz(value); }
inline unsigned __half2uint_rn(__half value) { return __float2uint_rn(value); }
inline unsigned __half2uint_rz(__half value) { return __float2uint_rz(value); }
inline unsigned short __half2ushort_rn(__half value) { return min(__half2uint_rn(value), 0xFFFFU); }
inline unsigned short __half2ushort_rz(__half value) { return min(__half2uint_rz(value), 0xFFFFU); }
inline unsigned short __half_as_ushort(__half value) { return value.bits; }
inline short __half_as_short(__half value) { return static_cast<short>(value.bits); }
inline __half __ushort_as_half(unsigned short bits) { return emu::same_bits<__half>(bits); }
inline __half __short_as_half(short bits) { return emu::same_bits<__half>(bits); }

inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 __half2half2(__half both) { return {both, both}; }
inline __half2 __float2half2_rn(float both) { return {both, both}; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half __low2half(__half2 pair) { return pair.x; }
inline __half __high2half(__half2 pair) { return pair.y; }
inline float __low2float(__half2 pair) { return pair.x; }
inline float __high2float(__half2 pair) { return pair.y; }
inline __half2 __low2half2(__half2 pair) { return {pair.x, pair.x}; }
inline __half2 __high2half2(__half2 pair) { return {pair.y, pair.y}; }
inline __half2 __lowhigh2highlow(__half2 pair) { return {pair.y, pair.x}; }
inline __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
inline __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }
// clang-format on
