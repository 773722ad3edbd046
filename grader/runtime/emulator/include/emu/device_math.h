// The functions that CUDA adds to C's maths library.
#pragma once

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <type_traits>

namespace emu {

template <typename To, typename From>
To same_bits(From from) {
    union {
        From from;
        To to;
    } both{from};
    return both.to;
}

// The GPU's conversions saturate, and give 0 for NaN.
inline int saturate_to_int(double value) {
    return value != value ? 0 : static_cast<int>(fmin(fmax(value, INT_MIN), INT_MAX));
}

inline float towards_zero(long double exact) {
    const auto nearest = static_cast<float>(exact);
    return fabsl(nearest) > fabsl(exact) ? nextafterf(nearest, 0) : nearest;
}

template <typename A, typename B>
using Arithmetic = std::enable_if_t<std::is_convertible_v<A, double> && std::is_convertible_v<B, double>,
                                    decltype(A() + B())>;

}  // namespace emu

// clang-format off
#define EMU_MIN_MAX(T)                                     \
    inline T min(T a, T b) { return a < b ? a : b; }       \
    inline T max(T a, T b) { return a > b ? a : b; }
EMU_MIN_MAX(int) EMU_MIN_MAX(unsigned) EMU_MIN_MAX(long) EMU_MIN_MAX(unsigned long)
EMU_MIN_MAX(long long) EMU_MIN_MAX(unsigned long long)
#undef EMU_MIN_MAX
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }

// Mixed arguments meet at their common type: min(-1, 5u) is 5, as on the GPU.
template <typename A, typename B, typename T = emu::Arithmetic<A, B>, typename = std::enable_if_t<!std::is_same_v<A, B>>>
T min(A a, B b) { return min(static_cast<T>(a), static_cast<T>(b)); }
template <typename A, typename B, typename T = emu::Arithmetic<A, B>, typename = std::enable_if_t<!std::is_same_v<A, B>>>
T max(A a, B b) { return max(static_cast<T>(a), static_cast<T>(b)); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

#if !__GLIBC_PREREQ(2, 42)  // later versions of glibc have these
inline float rsqrtf(float x) { return 1.0f / sqrtf(x); }
inline double rsqrt(double x) { return 1.0 / sqrt(x); }
#endif
inline float rsqrt(float x) { return rsqrtf(x); }
#if !__GLIBC_PREREQ(2, 41)
inline double sinpi(double x) { return sin(M_PI * remainder(x, 2)); }
inline double cospi(double x) { return cos(M_PI * remainder(x, 2)); }
inline float sinpif(float x) { return static_cast<float>(sinpi(x)); }
inline float cospif(float x) { return static_cast<float>(cospi(x)); }
#endif
inline float rcbrtf(float x) { return 1.0f / cbrtf(x); }
inline float rhypotf(float x, float y) { return 1.0f / hypotf(x, y); }
inline float rnorm3df(float x, float y, float z) { return rsqrtf(x * x + y * y + z * z); }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
inline float normcdff(float x) { return static_cast<float>(normcdf(x)); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fadd_rz(float a, float b) { return emu::towards_zero(static_cast<long double>(a) + b); }
inline float __fmul_rz(float a, float b) { return emu::towards_zero(static_cast<long double>(a) * b); }
inline float norm3df(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }
inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __frcp_rn(float x) { return 1.0f / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __fmaf_rz(float a, float b, float c) { return emu::towards_zero(static_cast<long double>(a) * b + c); }

// glibc declares these names for its own use, so they cannot be functions here.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log10f log10f
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

inline int __float2int_rn(float x) { return emu::saturate_to_int(rintf(x)); }
inline int __float2int_rz(float x) { return emu::saturate_to_int(x); }
inline int __float2int_rd(float x) { return emu::saturate_to_int(floorf(x)); }
inline int __float2int_ru(float x) { return emu::saturate_to_int(ceilf(x)); }
inline unsigned __float2uint_rz(float x) { return static_cast<unsigned>(fmin(fmax(x, 0.0), UINT_MAX)); }
inline unsigned __float2uint_rn(float x) { return __float2uint_rz(rintf(x)); }
inline unsigned __float2uint_rd(float x) { return __float2uint_rz(x); }
inline unsigned __float2uint_ru(float x) { return __float2uint_rz(ceilf(x)); }
inline int __double2int_rn(double x) { return emu::saturate_to_int(rint(x)); }
inline int __double2int_rz(double x) { return emu::saturate_to_int(x); }
inline float __double2float_rn(double x) { return static_cast<float>(x); }
inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }
inline float __int_as_float(int x) { return emu::same_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return emu::same_bits<float>(x); }
inline int __float_as_int(float x) { return emu::same_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return emu::same_bits<unsigned>(x); }
inline double __longlong_as_double(long long x) { return emu::same_bits<double>(x); }
inline long long __double_as_longlong(double x) { return emu::same_bits<long long>(x); }

// clang-format on
