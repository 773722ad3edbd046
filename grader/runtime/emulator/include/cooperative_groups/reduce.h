// Reductions and scans over a tile.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

// clang-format off
#define EMU_OPERATOR(name, result) template <typename T> struct name { T operator()(T a, T b) const { return result; } };
EMU_OPERATOR(plus, a + b) EMU_OPERATOR(less, b < a ? b : a) EMU_OPERATOR(greater, a < b ? b : a)
EMU_OPERATOR(bit_and, a & b) EMU_OPERATOR(bit_or, a | b) EMU_OPERATOR(bit_xor, a ^ b)
#undef EMU_OPERATOR
    // clang-format on

    template <typename T, typename Combine>
    T reduce(const coalesced_group& group, T value, Combine combine) {
    return emu::combine_lanes(group.lanes(), value, combine);
}

template <typename T, typename Combine = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
    return emu::combine_lanes(group.lanes(), value, combine, thread_group::lane() + 1);
}

template <typename T, typename Combine = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
    return emu::combine_lanes(group.lanes(), value, combine, thread_group::lane());
}

}  // namespace cooperative_groups
