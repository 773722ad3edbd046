// Stage 4, tuned: one smoothing that serves both masks.
//
// (1, 4, 6, 4, 1) is (1, 3, 3, 1) followed by a sum of two neighbours, and (-1, -2, 0, 2, 1) is the same
// followed by their difference. So both masks begin by smoothing with (1, 3, 3, 1) along x and along y.
// What is left of them looks at four smoothed values:
//
//     a b      gx = (d - a) + (b - c)
//     c d      gy = (d - a) - (b - c)      gx^2 + gy^2 = 2 ((d - a)^2 + (b - c)^2)
//
// A smoothed value is at most 64 * 255, which fits 16 bits, so each operation smooths two samples. That makes
// about 6 operations a sample for both masks, where steps/3a_strips.cu has 15. The strips are as there.
#include "lab_helpers.hpp"
#include "sobel.hpp"

constexpr int SAMPLES = 16;  // of one thread, in one access
constexpr int WORDS = SAMPLES / 4;
constexpr int SIDE = 8;                               // samples that are read on either side of those
constexpr int SMOOTHED = round_up(SAMPLES + RGB, 4);  // the last samples need the pixel to their right too
constexpr int BLOCK_THREADS = 64;
constexpr int STRIP_ROWS = 32;  // each strip reads 4 rows more than it writes

// Rows on their way from memory. The sums take so many registers that few warps fit on an SM,
// so each must hide the latency by itself.
constexpr int AHEAD = 3;

// Rows on the device are `pitch` bytes apart, so that each is aligned whatever the width.
struct Layout {
    int row_samples, height, pitch;
};

struct alignas(SAMPLES) Samples {
    unsigned word[WORDS];
};

struct Row {
    uint2 before;
    Samples own;
    uint2 after;

    // The word that holds the sample at `offset` from the thread's first.
    __device__ unsigned word(int offset) const {
        if (offset < 0) return offset < -4 ? before.x : before.y;
        if (offset >= SAMPLES) return offset < SAMPLES + 4 ? after.x : after.y;
        return own.word[offset / 4];
    }

    // The samples at `offset` and `offset + 2`, as the two halves of a word.
    __device__ unsigned pair(int offset) const {
        constexpr unsigned BYTES_0_2 = 0x4240, BYTES_1_3 = 0x4341;  // __byte_perm selectors; 4 picks a zero
        constexpr unsigned INNER_HALVES = 0x5432;
        const auto within_word = [&](int first) {
            return __byte_perm(word(first), 0, first % 2 == 0 ? BYTES_0_2 : BYTES_1_3);
        };
        if ((offset + SIDE) % 4 < 2) return within_word(offset);
        return __byte_perm(within_word(offset - 2), within_word(offset + 2), INNER_HALVES);
    }
};

// Conversions between integer and float run at a fraction of the arithmetic rate, so both are done by bit
// patterns: from 2^23 to 2^24 floats are exactly 1 apart.
constexpr float TWO_TO_23 = 8388608.0f;

// 2^23 + one half of `pair`. The offset needs no removing, because it drops out of the differences.
__device__ float half_as_float(unsigned pair, bool is_high) {
    constexpr unsigned TWO_TO_23_BITS = 0x4B000000, LOW_HALF = 0x7610, HIGH_HALF = 0x7632;
    return __uint_as_float(__byte_perm(pair, TWO_TO_23_BITS, is_high ? HIGH_HALF : LOW_HALF));
}

// One instruction, good to the last bit or two. sqrtf spends several more on exact rounding.
__device__ float quick_sqrt(float value) {
#ifdef __CUDA_ARCH__
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return sqrtf(value);  // the emulator
#endif
}

// Takes the differences along the two diagonals, and returns the result in its lowest byte.
__device__ unsigned strength_bits(float falling, float rising) {
    const float length = fminf(quick_sqrt(2 * (falling * falling + rising * rising)), 255.0f * SOBEL_DIVISOR);
    return __float_as_uint(__fmaf_rz(length, 1.0f / SOBEL_DIVISOR, TWO_TO_23));
}

__device__ unsigned pack_low_bytes(const unsigned* four) {
    constexpr unsigned LOW_BYTES = 0x0040, LOW_HALVES = 0x5410;
    return __byte_perm(__byte_perm(four[0], four[1], LOW_BYTES), __byte_perm(four[2], four[3], LOW_BYTES),
                       LOW_HALVES);
}

__global__ void __launch_bounds__(BLOCK_THREADS)
    sobel(const uint8_t* __restrict__ src, uint8_t* __restrict__ dest, Layout image) {
    const int x = (blockIdx.x * BLOCK_THREADS + threadIdx.x) * SAMPLES;
    if (x >= image.row_samples) return;
    const int top = blockIdx.y * STRIP_ROWS;
    const int end = min(top + STRIP_ROWS, image.height) + SOBEL_RADIUS;  // one past the last row to be read
    const unsigned readable_rows = min(end, image.height);

    const auto fetch = [&](int y) {
        const bool inside = static_cast<unsigned>(y) < readable_rows;  // a negative y becomes huge
        const uint8_t* own = src + (y * image.pitch + x);
        Row row{};
        if (inside && x > 0) row.before = *reinterpret_cast<const uint2*>(own - SIDE);
        if (inside) row.own = *reinterpret_cast<const Samples*>(own);
        if (inside && x + SAMPLES < image.row_samples) {
            row.after = *reinterpret_cast<const uint2*>(own + SAMPLES);
        }
        return row;
    };
    Row ahead[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; ++i) ahead[i] = fetch(top - SOBEL_RADIUS + i);

    unsigned pending[SMOOTHED / 2][3] = {};  // the unfinished sums of the next three smoothed rows
    float above[SMOOTHED] = {};              // the last finished one
    for (int first = top - SOBEL_RADIUS; first < end; first += AHEAD) {
#pragma unroll
        for (int step = 0; step < AHEAD; ++step) {
            const int y = first + step;
            const Row row = ahead[step];
            ahead[step] = fetch(y + AHEAD);

            float below[SMOOTHED];
#pragma unroll
            for (int i = 0; i < SMOOTHED / 2; ++i) {
                const int s = i / 2 * 4 + i % 2;  // this pair is the samples s and s + 2
                const auto at = [&](int dx) { return row.pair(s + dx * RGB); };
                const unsigned along = (at(-2) + at(1)) + 3 * (at(-1) + at(0));

                // Each sum moves down one place as it takes its share, so the shift costs nothing.
                const unsigned finished = pending[i][0] + along;
                pending[i][0] = pending[i][1] + 3 * along;
                pending[i][1] = pending[i][2] + 3 * along;
                pending[i][2] = along;
                below[s] = half_as_float(finished, false);
                below[s + 2] = half_as_float(finished, true);
            }

            // Besides saving work, this branch keeps the compiler from putting off the loads above.
            const int out = y - SOBEL_RADIUS;
            if (out >= top && y < end) {
                unsigned levels[SAMPLES];
#pragma unroll
                for (int s = 0; s < SAMPLES; ++s) {
                    levels[s] = strength_bits(below[s + RGB] - above[s], above[s + RGB] - below[s]);
                }
                Samples result;
#pragma unroll
                for (int i = 0; i < WORDS; ++i) result.word[i] = pack_low_bytes(levels + 4 * i);
                *reinterpret_cast<Samples*>(dest + (out * image.pitch + x)) = result;
            }
#pragma unroll
            for (int s = 0; s < SMOOTHED; ++s) above[s] = below[s];
        }
    }
}

void cuda_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    constexpr int SECTOR_BYTES = 32;
    const int row_bytes = src.width() * RGB;
    const Layout image{row_bytes, src.height(), round_up(row_bytes, SECTOR_BYTES)};
    DeviceBuffer<uint8_t> device_src(static_cast<size_t>(image.pitch) * image.height);
    DeviceBuffer<uint8_t> device_dest(static_cast<size_t>(image.pitch) * image.height);
    if (row_bytes % SAMPLES != 0) {  // the last load of each row reaches into the padding
        CUCH(cudaMemset2D(device_src.data() + row_bytes, image.pitch, 0, image.pitch - row_bytes,
                          image.height));
    }
    CUCH(cudaMemcpy2D(device_src.data(), image.pitch, src.data(), row_bytes, row_bytes, image.height,
                      cudaMemcpyHostToDevice));

    const dim3 grid(ceil_div(row_bytes, BLOCK_THREADS * SAMPLES), ceil_div(image.height, STRIP_ROWS));
    sobel<<<grid, BLOCK_THREADS>>>(device_src.data(), device_dest.data(), image);
    CUCH(cudaGetLastError());

    CUCH(cudaMemcpy2D(dest.data(), row_bytes, device_dest.data(), image.pitch, row_bytes, image.height,
                      cudaMemcpyDeviceToHost));
}
