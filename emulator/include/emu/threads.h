// What a kernel's threads know and do together: indices, barriers, warp operations and atomics.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "device_math.h"
#include "vector_types.h"

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emu {

struct BarrierVotes {
    int yes, all;
};
BarrierVotes barrier(bool vote, int line);

// What the lanes of a warp brought to one meeting. It is valid until the caller next waits.
struct WarpMeeting {
    const std::uint64_t* values;
    unsigned lanes;
    int own_lane;
};
// Waits for the lanes of `mask` that still run. A mask of 0 meets whichever lanes turn up.
WarpMeeting meet_warp(unsigned mask, std::uint64_t value);

std::uint64_t shuffle_bits(unsigned mask, std::uint64_t bits, int width, char mode, int argument);
unsigned ballot(unsigned mask, bool vote);
void note_atomic(void* address, std::size_t bytes);
[[noreturn]] void trap();

template <typename T>
auto shuffle(unsigned mask, T value, int width, char mode, int argument) {
    union {
        std::uint64_t bits;
        decltype(+value) promoted;
    } both{};
    both.promoted = value;
    both.bits = shuffle_bits(mask, both.bits, width, mode, argument);
    return both.promoted;
}

// Threads change over only where they wait, so a plain update is atomic. It is hidden from the race check.
template <typename T, typename Update>
__attribute__((no_sanitize_address, noinline)) T atomic(T* address, Update update) {
    note_atomic(address, sizeof(T));
    const T old = *address;
    *address = update(old);
    return old;
}

}  // namespace emu

// clang-format off
inline void __syncthreads(int line = __builtin_LINE()) { emu::barrier(false, line); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) { return emu::barrier(vote != 0, line).yes; }
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) { return emu::barrier(vote != 0, line).yes > 0; }
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) { return emu::barrier(vote == 0, line).yes == 0; }
inline void __syncwarp(unsigned mask = ~0U) { emu::meet_warp(mask, 0); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __trap() { emu::trap(); }

inline unsigned __activemask() { return emu::meet_warp(0, 0).lanes; }
inline unsigned __ballot_sync(unsigned mask, int vote) { return emu::ballot(mask, vote != 0); }
inline int __any_sync(unsigned mask, int vote) { return emu::ballot(mask, vote != 0) != 0; }
inline int __all_sync(unsigned mask, int vote) { return emu::ballot(mask, vote == 0) == 0; }

#define EMU_SHUFFLE(name, mode)                                                    \
    template <typename T>                                                          \
    auto name(unsigned mask, T value, int argument, int width = warpSize) {        \
        return emu::shuffle(mask, value, width, mode, argument);                   \
    }
EMU_SHUFFLE(__shfl_sync, '=')
EMU_SHUFFLE(__shfl_up_sync, '-')
EMU_SHUFFLE(__shfl_down_sync, '+')
EMU_SHUFFLE(__shfl_xor_sync, '^')
#undef EMU_SHUFFLE

#define EMU_ATOMIC(name, result)                                                          \
    template <typename T>                                                                 \
    T name(T* address, std::common_type_t<T> value) {                                     \
        return emu::atomic(address, [=]([[maybe_unused]] T old) { return result; });      \
    }
EMU_ATOMIC(atomicAdd, old + value)
EMU_ATOMIC(atomicSub, old - value)
EMU_ATOMIC(atomicExch, value)
EMU_ATOMIC(atomicMin, min(old, value))
EMU_ATOMIC(atomicMax, max(old, value))
EMU_ATOMIC(atomicAnd, old & value)
EMU_ATOMIC(atomicOr, old | value)
EMU_ATOMIC(atomicXor, old ^ value)
EMU_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
EMU_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef EMU_ATOMIC
// clang-format on

template <typename T>
T atomicCAS(T* address, std::common_type_t<T> expected, std::common_type_t<T> value) {
    return emu::atomic(address, [=](T old) { return old == expected ? value : old; });
}
