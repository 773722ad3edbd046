// Stage 3, tuned: the same few operations a pixel, however large the window.
//
// A warp walks down a strip of the image, and each lane owns 16 columns: one 16-byte load a row.
//
// 1. Down the columns, a running sum: add the row that enters the window, subtract the one that leaves.
//    A column's sum fits 16 bits, so one 32-bit addition serves two columns.
// 2. Along the row, prefix sums: a window's sum is the difference of two of them. For half-window 1,
//    adding three neighbours is cheaper still.
// 3. The division is a multiplication, and the conversions to and from float are bit patterns.
#include "average.hpp"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int COLUMNS = 16;  // of one lane
constexpr int WORDS = COLUMNS / 4;
constexpr int AHEAD = 2;  // rows on their way from memory

// Rows on the device are `pitch` bytes apart, so that each is aligned whatever the width.
struct Layout {
    int width, height, halfwindow, pitch;
};

struct alignas(COLUMNS) Pixels {
    unsigned word[WORDS];
};

// Two 16-bit sums in each word: of pixels 0 and 2 of a word of the image, and of pixels 1 and 3.
struct ColumnSums {
    unsigned even[WORDS] = {};
    unsigned odd[WORDS] = {};

    __device__ void slide(const Pixels& entering, const Pixels& leaving) {
        constexpr unsigned BYTES_0_2 = 0x4240, BYTES_1_3 = 0x4341;  // __byte_perm selectors; 4 picks a zero
#pragma unroll
        for (int i = 0; i < WORDS; ++i) {
            even[i] +=
                __byte_perm(entering.word[i], 0, BYTES_0_2) - __byte_perm(leaving.word[i], 0, BYTES_0_2);
            odd[i] +=
                __byte_perm(entering.word[i], 0, BYTES_1_3) - __byte_perm(leaving.word[i], 0, BYTES_1_3);
        }
    }

    // base + the sum of `column`. __dp2a_lo unpacks and adds in one instruction.
    __device__ unsigned add_to(unsigned base, int column) const {
        constexpr unsigned LOW_HALF = 0x0001, HIGH_HALF = 0x0100;
        return __dp2a_lo(column % 2 == 0 ? even[column / 4] : odd[column / 4],
                         column % 4 < 2 ? LOW_HALF : HIGH_HALF, base);
    }
};

// From 2^23 to 2^24 floats are exactly 1 apart, so the low bits of 2^23 + n are the integer n.
constexpr float TWO_TO_23 = 8388608.0f;
constexpr unsigned TWO_TO_23_BITS = 0x4B000000;

// Takes the bits of 2^23 + sum, and returns sum / count in its lowest byte. (sum + 0.5) / count is at
// least 0.5 / 4225 away from any integer, which is twice what the roundings can add up to.
__device__ unsigned divide(unsigned sum_bits, float per_row, float per_column) {
    const float sum_and_half = __uint_as_float(sum_bits) - (TWO_TO_23 - 0.5f);
    return __float_as_uint(__fmaf_rz(sum_and_half * per_row, per_column, TWO_TO_23));
}

__device__ unsigned pack_low_bytes(unsigned a, unsigned b, unsigned c, unsigned d) {
    constexpr unsigned LOW_BYTES = 0x0040, LOW_HALVES = 0x5410;
    return __byte_perm(__byte_perm(a, b, LOW_BYTES), __byte_perm(c, d, LOW_BYTES), LOW_HALVES);
}

// How many of the cells centre - halfwindow .. centre + halfwindow lie in 0 .. size - 1.
__device__ int clipped_span(int centre, int halfwindow, int size) {
    return min(centre + halfwindow, size - 1) - max(centre - halfwindow, 0) + 1;
}

// Both ways of adding along the row give the bits of 2^23 + the sum of each of the lane's windows.
__device__ void add_neighbours(const ColumnSums& columns, unsigned (&sums)[COLUMNS]) {
    const unsigned before = __shfl_up_sync(ALL_LANES, columns.add_to(0, COLUMNS - 1), 1);
    const unsigned after = __shfl_down_sync(ALL_LANES, columns.add_to(0, 0), 1);
    unsigned prefix[COLUMNS + 3] = {0, before};
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) prefix[i + 2] = columns.add_to(prefix[i + 1], i);
    prefix[COLUMNS + 2] = prefix[COLUMNS + 1] + after;
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) sums[i] = TWO_TO_23_BITS + prefix[i + 3] - prefix[i];
}

// Column i of a lane is at table[i][lane], so that a warp never meets a bank conflict. The table is
// there twice, the second half one lane further on, so that any 16 columns in a row are 16 rows of it.
using PrefixTable = unsigned[2 * COLUMNS][WARP + 1];

__device__ void subtract_prefixes(const ColumnSums& columns, int halfwindow, bool writes, PrefixTable& table,
                                  unsigned (&sums)[COLUMNS]) {
    const int lane = threadIdx.x;
    unsigned prefix[COLUMNS + 1] = {};  // prefix[i] adds up the columns before column i
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) prefix[i + 1] = columns.add_to(prefix[i], i);

    unsigned through_lane = prefix[COLUMNS];
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const unsigned other = __shfl_up_sync(ALL_LANES, through_lane, distance);
        if (lane >= distance) through_lane += other;
    }
    const unsigned before_lane = through_lane - prefix[COLUMNS];

    __syncwarp();  // the last row's reads are over
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) table[i][lane + 1] = table[COLUMNS + i][lane] = before_lane + prefix[i];
    if (lane == WARP - 1) table[COLUMNS][WARP] = through_lane;
    __syncwarp();  // each lane is about to read its neighbours' prefixes

    if (!writes) return;
    const unsigned first = lane * COLUMNS - halfwindow;
    const unsigned last = lane * COLUMNS + halfwindow;
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) {
        sums[i] = TWO_TO_23_BITS + table[last % COLUMNS + 1 + i][last / COLUMNS + 1] -
                  table[first % COLUMNS + i][first / COLUMNS + 1];
    }
}

// The lanes at each end of the warp that only supply the halo.
__host__ __device__ int halo_lanes(int halfwindow) {
    return (halfwindow + COLUMNS - 1) / COLUMNS;
}

template <bool HALFWINDOW_1>
__global__ void __launch_bounds__(WARP)
    average_strips(const uint8_t* __restrict__ src, uint8_t* __restrict__ dest, Layout image,
                   int strip_rows) {
    __shared__ PrefixTable table;
    const int reach = HALFWINDOW_1 ? 1 : image.halfwindow;
    const int halo = halo_lanes(reach);
    const int lane = threadIdx.x;
    const int x = (static_cast<int>(blockIdx.x) * (WARP - 2 * halo) + lane - halo) * COLUMNS;
    const int top = blockIdx.y * strip_rows;
    const int bottom = min(top + strip_rows, image.height);
    const bool inside = x >= 0 && x < image.width;
    const bool writes = inside && lane >= halo && lane < WARP - halo;

    const unsigned readable_rows = inside ? min(bottom + reach, image.height) : 0;
    const auto fetch = [&](int y) {  // a negative y becomes huge, and fails the test too
        return static_cast<unsigned>(y) < readable_rows
                   ? *reinterpret_cast<const Pixels*>(src + (y * image.pitch + x))
                   : Pixels{};
    };

    float per_column[COLUMNS];
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) {
        per_column[i] = __fdividef(1.0f, max(clipped_span(x + i, reach, image.width), 1));
    }

    Pixels entering[AHEAD], leaving[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; ++i) {
        entering[i] = fetch(top + i + reach);
        leaving[i] = i == 0 ? Pixels{} : fetch(top + i - reach - 1);
    }
    ColumnSums columns;
#pragma unroll 8
    for (int y = top - reach; y < top + reach; ++y) columns.slide(fetch(y), Pixels{});

    for (int first = top; first < bottom; first += AHEAD) {
#pragma unroll
        for (int step = 0; step < AHEAD; ++step) {
            const int y = first + step;
            columns.slide(entering[step], leaving[step]);
            entering[step] = fetch(y + AHEAD + reach);
            leaving[step] = fetch(y + AHEAD - reach - 1);

            unsigned sums[COLUMNS];
            if (HALFWINDOW_1) {
                add_neighbours(columns, sums);
            } else {
                subtract_prefixes(columns, reach, writes, table, sums);
            }
            if (!writes || y >= bottom) continue;

            const float per_row = __fdividef(1.0f, clipped_span(y, reach, image.height));
            const auto mean = [&](int i) { return divide(sums[i], per_row, per_column[i]); };
            Pixels result;
#pragma unroll
            for (int i = 0; i < WORDS; ++i) {
                result.word[i] =
                    pack_low_bytes(mean(4 * i), mean(4 * i + 1), mean(4 * i + 2), mean(4 * i + 3));
            }
            *reinterpret_cast<Pixels*>(dest + (y * image.pitch + x)) = result;
        }
    }
}

// Half-windows past the graded ones are rare enough for the plain way: one thread a pixel.
__global__ void average_any_window(const uint8_t* __restrict__ src, uint8_t* __restrict__ dest,
                                   Layout image) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    const int reach = image.halfwindow;
    if (x >= image.width) return;

    int sum = 0;
    for (int sy = max(y - reach, 0); sy <= min(y + reach, image.height - 1); ++sy) {
        for (int sx = max(x - reach, 0); sx <= min(x + reach, image.width - 1); ++sx) {
            sum += src[sy * image.pitch + sx];
        }
    }
    dest[y * image.pitch + x] =
        sum / (clipped_span(x, reach, image.width) * clipped_span(y, reach, image.height));
}

void launch(const uint8_t* src, uint8_t* dest, Layout image) {
    if (image.halfwindow > MAX_GRADED_RADIUS) {
        constexpr int THREADS = 128;
        const dim3 grid((image.width + THREADS - 1) / THREADS, image.height);
        average_any_window<<<grid, THREADS>>>(src, dest, image);
    } else {
        // A strip first reads 2 * halfwindow rows to start its sums, so larger windows get longer strips.
        const int strip_rows = image.halfwindow <= 1 ? 8 : 16;
        const int strip_width = (WARP - 2 * halo_lanes(image.halfwindow)) * COLUMNS;
        const dim3 grid((image.width + strip_width - 1) / strip_width,
                        (image.height + strip_rows - 1) / strip_rows);
        const auto kernel = image.halfwindow == 1 ? average_strips<true> : average_strips<false>;
        kernel<<<grid, WARP>>>(src, dest, image, strip_rows);
    }
    CUCH(cudaGetLastError());
}

void cuda_average(const Image<uint8_t>& src, Image<uint8_t>& dest, int halfwindow) {
    const int width = src.width();
    const Layout image{width, src.height(), halfwindow, (width + WARP - 1) / WARP * WARP};
    DeviceBuffer<uint8_t> device_src(static_cast<size_t>(image.pitch) * image.height);
    DeviceBuffer<uint8_t> device_dest(static_cast<size_t>(image.pitch) * image.height);
    if (width % COLUMNS != 0) {  // the last load of each row reaches into the padding
        CUCH(cudaMemset2D(device_src.data() + width, image.pitch, 0, image.pitch - width, image.height));
    }
    CUCH(cudaMemcpy2D(device_src.data(), image.pitch, src.data(), width, width, image.height,
                      cudaMemcpyHostToDevice));
    launch(device_src.data(), device_dest.data(), image);
    CUCH(cudaMemcpy2D(dest.data(), width, device_dest.data(), image.pitch, width, image.height,
                      cudaMemcpyDeviceToHost));
}
