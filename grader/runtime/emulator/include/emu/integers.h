// The intrinsics for integers: their bits, their products, and the bytes or halves that one word holds.
#pragma once

#include "device_math.h"

namespace emu {

// Applies `operation` to each pair of parts. T is a part's type.
template <typename T, typename Operation>
unsigned partwise(unsigned a, unsigned b, Operation operation) {
    constexpr int BITS = 8 * sizeof(T);
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += BITS) {
        result |= (operation(static_cast<T>(a >> shift), static_cast<T>(b >> shift)) & ((1U << BITS) - 1))
                  << shift;
    }
    return result;
}

template <typename T>
int saturate(int value) {
    constexpr int RANGE = 1 << 8 * sizeof(T), LEAST = std::is_signed_v<T> ? -RANGE / 2 : 0;
    return min(max(value, LEAST), LEAST + RANGE - 1);
}

template <typename T>
unsigned sum_of_differences(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(T)) {
        sum += abs(static_cast<T>(a >> shift) - static_cast<T>(b >> shift));
    }
    return sum;
}

}  // namespace emu

// clang-format off
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __mul24(unsigned a, unsigned b) { return static_cast<int>(1U * (static_cast<int>(a << 8) >> 8) * (static_cast<int>(b << 8) >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int __mulhi(int a, int b) { return static_cast<int>(static_cast<long long>(a) * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return (static_cast<unsigned long long>(high) << 32 | low) >> (shift & 31);
}
inline unsigned __dp2a_lo(unsigned halves, unsigned bytes, unsigned sum) {
    return sum + (halves & 0xFFFF) * (bytes & 0xFF) + (halves >> 16) * (bytes >> 8 & 0xFF);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xFF) * (b >> shift & 0xFF);
    return sum;
}
inline int __dp4a(int a, int b, int sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += static_cast<signed char>(a >> shift) * static_cast<signed char>(b >> shift);
    return sum;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= (bytes >> (selector >> 4 * i & 7) * 8 & 0xFF) << 8 * i;
    return result;
}

inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) {
    unsigned result = 0;
    for (int bit = 0; bit < 32; ++bit) result |= (x >> bit & 1) << (31 - bit);
    return result;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return (static_cast<unsigned long long>(high) << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_r(low, high, shift) : high; }
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) { return shift < 32 ? __funnelshift_l(low, high, shift) : low; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return static_cast<__uint128_t>(a) * b >> 64; }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline int __hadd(int a, int b) { return static_cast<int>((static_cast<long long>(a) + b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (static_cast<unsigned long long>(a) + b) >> 1; }
inline unsigned __dp2a_hi(unsigned halves, unsigned bytes, unsigned sum) { return __dp2a_lo(halves, bytes >> 16, sum); }
inline int __dp2a_lo(int halves, int bytes, int sum) {
    return sum + static_cast<short>(halves) * static_cast<signed char>(bytes) + (halves >> 16) * static_cast<signed char>(bytes >> 8);
}
inline int __dp2a_hi(int halves, int bytes, int sum) { return __dp2a_lo(halves, bytes >> 16, sum); }

#define EMU_PARTS(name, T, result) \
    inline unsigned __v##name(unsigned x, unsigned y) { return emu::partwise<T>(x, y, [](int a, int b) { return result; }); }
#define EMU_ORDERED(sign, n, T)                                                                                     \
    EMU_PARTS(min##sign##n, T, min(a, b)) EMU_PARTS(max##sign##n, T, max(a, b))                                     \
    EMU_PARTS(add##sign##s##n, T, emu::saturate<T>(a + b)) EMU_PARTS(sub##sign##s##n, T, emu::saturate<T>(a - b))   \
    EMU_PARTS(absdiff##sign##n, T, abs(a - b)) EMU_PARTS(avg##sign##n, T, (a + b + (a + b >= 0)) >> 1)              \
    EMU_PARTS(cmpgt##sign##n, T, -(a > b)) EMU_PARTS(cmpge##sign##n, T, -(a >= b))                                  \
    EMU_PARTS(cmplt##sign##n, T, -(a < b)) EMU_PARTS(cmple##sign##n, T, -(a <= b))                                  \
    EMU_PARTS(setgt##sign##n, T, +(a > b)) EMU_PARTS(setge##sign##n, T, +(a >= b))                                  \
    EMU_PARTS(setlt##sign##n, T, +(a < b)) EMU_PARTS(setle##sign##n, T, +(a <= b))                                  \
    inline unsigned __vsad##sign##n(unsigned a, unsigned b) { return emu::sum_of_differences<T>(a, b); }
#define EMU_SIMD(n, Unsigned, Signed)                                                                               \
    EMU_ORDERED(u, n, Unsigned) EMU_ORDERED(s, n, Signed)                                                           \
    EMU_PARTS(add##n, Unsigned, a + b) EMU_PARTS(sub##n, Unsigned, a - b) EMU_PARTS(haddu##n, Unsigned, (a + b) >> 1) \
    EMU_PARTS(cmpeq##n, Unsigned, -(a == b)) EMU_PARTS(cmpne##n, Unsigned, -(a != b))                               \
    EMU_PARTS(seteq##n, Unsigned, +(a == b)) EMU_PARTS(setne##n, Unsigned, +(a != b))                               \
    inline unsigned __vabs##n(unsigned a) { return __vabsdiffs##n(a, 0); }                                          \
    inline unsigned __vneg##n(unsigned a) { return __vsub##n(0, a); }                                               \
    inline unsigned __vnegss##n(unsigned a) { return __vsubss##n(0, a); }                                           \
    inline unsigned __vabsss##n(unsigned a) { return __vmaxs##n(a, __vnegss##n(a)); }
EMU_SIMD(4, unsigned char, signed char) EMU_SIMD(2, unsigned short, short)
#undef EMU_SIMD
#undef EMU_ORDERED
#undef EMU_PARTS
    // clang-format on
