// Stage 6, tuned: read each pixel once, and do far fewer than (2r + 1)^2 operations on it.
//
// 1. Walk, don't tile. A warp walks down a strip of the image. Each row that arrives adds its share to
//    the 2r + 1 output rows that it touches; their unfinished sums wait in registers.
// 2. Fold. The weights are symmetric, so the pixels at -dx and +dx are added before they are weighed,
//    and a row gives the same share to the outputs at -dy and +dy. That leaves an (r + 1) x (r + 1)
//    matrix W of weights: shares = W * folded.
// 3. Factor. Away from the centre, 1 / (i + j) is very nearly a sum of five or six exponentials, and
//    an exponential is separable: decay^(i + j) = decay^i * decay^j. Two thin products then replace the
//    square one: about 360 operations a pixel at r = 32, not 4225. On the worst image there is, this
//    moves a pixel by 5e-5, half of what the task allows.
//
// Small radii are then bound by memory, and large ones by arithmetic. Register arrays need sizes known
// at compile time, so the kernel is compiled for a few radii R, and masks the offsets past r.
#include <algorithm>

#include "blur.hpp"

constexpr int WARP = 32;
constexpr int GROUP = 4;  // pixels in a float4

// Rows on the device are `pitch` floats apart, so that each is aligned whatever the width.
struct Layout {
    int width, height, radius, pitch;
};

// quadrant[j][i] is the sum of the weights at 0 <= dx <= i and 0 <= dy <= j, with those on an axis
// counted half, because two quadrants share them. Any clipped window is four such quadrants.
constexpr int QUADRANT_SIDE = MAX_GRADED_RADIUS + 1;
__constant__ float quadrant[QUADRANT_SIDE][QUADRANT_SIDE];

__device__ float window_weight(int x, int y, int width, int height, int radius) {
    const int left = min(x, radius);
    const int right = min(width - 1 - x, radius);
    const int up = min(y, radius);
    const int down = min(height - 1 - y, radius);
    return quadrant[up][left] + quadrant[up][right] + quadrant[down][left] + quadrant[down][right];
}

// For dx, dy >= 0.
__host__ __device__ constexpr float weight_at(int dx, int dy) {
    return dx + dy == 0 ? CENTRE_WEIGHT : 1.0f / (dx + dy);
}

void upload_quadrant() {
    float sums[QUADRANT_SIDE][QUADRANT_SIDE];
    for (int j = 0; j < QUADRANT_SIDE; ++j) {
        float row_sum = 0;
        for (int i = 0; i < QUADRANT_SIDE; ++i) {
            row_sum += weight_at(i, j) * (i == 0 ? 0.5f : 1.0f);
            sums[j][i] = j == 0 ? 0.5f * row_sum : sums[j - 1][i] + row_sum;
        }
    }
    CUCH(cudaMemcpyToSymbol(quadrant, sums, sizeof sums));
}

// Both kinds of weights are known at compile time. After unrolling, each weight is part of an
// instruction, and takes neither a load nor a register.
template <int R>
struct ExactWeights {
    static constexpr int RADIUS = R;

    __device__ static void apply(const float (&folded)[R + 1], float (&shares)[R + 1]) {
#pragma unroll
        for (int j = 0; j <= R; ++j) {
            shares[j] = weight_at(0, j) * folded[0];
#pragma unroll
            for (int i = 1; i <= R; ++i) shares[j] += weight_at(i, j) * folded[i];
        }
    }
};

// One term of 1 / (i + j) ~ sum of scale * decay^i * decay^j. Past `reach` it is too small to matter.
struct Term {
    double scale, decay;
    int reach;
};

// Least-squares fits to the weights, for radii up to 15 and up to 32.
struct FitTo15 {
    static constexpr int COUNT = 5;
    Term terms[COUNT] = {{0.0687577313, 0.974046995, 15},
                         {0.189645664, 0.860025463, 15},
                         {0.412993228, 0.64483008, 15},
                         {0.910899526, 0.344766333, 8},
                         {2.47967773, 0.0764491105, 3}};
};
struct FitTo32 {
    static constexpr int COUNT = 6;
    Term terms[COUNT] = {{0.0334776525, 0.987289029, 32}, {0.0930823172, 0.92899269, 32},
                         {0.205925263, 0.805591711, 32},  {0.457527387, 0.588160721, 16},
                         {1.03878376, 0.289967201, 7},    {2.67626599, 0.0539074393, 3}};
};

// The powers of each term. The compiler works them out, and drops the products with a zero.
template <int R, typename Fit>
struct Powers {
    float along[Fit::COUNT][R + 1] = {};  // decay^i
    float down[Fit::COUNT][R + 1] = {};   // scale * decay^j
    float centre_rest = CENTRE_WEIGHT;    // what the terms leave of the centre's weight
};

template <int R, typename Fit>
__host__ __device__ constexpr Powers<R, Fit> make_powers() {
    const Fit fit;
    Powers<R, Fit> powers;
    for (int t = 0; t < Fit::COUNT; ++t) {
        double power = 1;
        for (int i = 0; i <= R && i <= fit.terms[t].reach; ++i) {
            powers.along[t][i] = static_cast<float>(power);
            powers.down[t][i] = static_cast<float>(fit.terms[t].scale * power);
            power *= fit.terms[t].decay;
        }
        powers.centre_rest -= powers.down[t][0];
    }
    return powers;
}

template <int R, typename Fit>
struct FactoredWeights {
    static constexpr int RADIUS = R;

    __device__ static void apply(const float (&folded)[R + 1], float (&shares)[R + 1]) {
        static constexpr Powers<R, Fit> POWERS = make_powers<R, Fit>();
        float sums[Fit::COUNT];
#pragma unroll
        for (int t = 0; t < Fit::COUNT; ++t) {
            sums[t] = folded[0];
#pragma unroll
            for (int i = 1; i <= R; ++i) {
                if (POWERS.along[t][i] != 0) sums[t] += POWERS.along[t][i] * folded[i];
            }
        }
#pragma unroll
        for (int j = 0; j <= R; ++j) {
            shares[j] = POWERS.down[0][j] * sums[0];
#pragma unroll
            for (int t = 1; t < Fit::COUNT; ++t) {
                if (POWERS.down[t][j] != 0) shares[j] += POWERS.down[t][j] * sums[t];
            }
        }
        shares[0] += POWERS.centre_rest * folded[0];
    }
};

// 1 for the offsets within the radius, 0 for the rest.
struct Mask {
    float at[MAX_GRADED_RADIUS + 1];
};

// N floats that move in one instruction.
template <int N>
struct alignas(N * sizeof(float)) Floats {
    float at[N];
};

// Serves radii from LEAST to R. One block is one warp, and each lane owns PIXELS columns. AHEAD rows are on
// their way from memory at any time, which hides the latency that so few warps could not.
template <typename Weights, int LEAST, int PIXELS, int AHEAD>
__global__ void __launch_bounds__(WARP) blur_strips(const float* __restrict__ src, float* __restrict__ dest,
                                                    Layout image, int strip_rows, Mask mask) {
    constexpr int R = Weights::RADIUS;
    constexpr int HALO = (R + GROUP - 1) / GROUP * GROUP;
    constexpr int ROW_GROUPS = (WARP * PIXELS + 2 * HALO) / GROUP;
    constexpr int LOADS = (ROW_GROUPS + WARP - 1) / WARP;
    using Group = Floats<GROUP>;

    // Two rows used in turn, so that one barrier a row is enough.
    __shared__ Group staged[2][LOADS * WARP];

    const int lane = threadIdx.x;
    const int left = blockIdx.x * WARP * PIXELS;
    const int x = left + lane * PIXELS;
    const int top = blockIdx.y * strip_rows;
    const int end = min(top + strip_rows, image.height) + R;  // one past the last row to be read
    const unsigned readable_rows = min(end, image.height);

    const auto fetch = [&](int y, Group(&groups)[LOADS]) {
#pragma unroll
        for (int i = 0; i < LOADS; ++i) {
            const int column = left - HALO + (i * WARP + lane) * GROUP;
            const bool wanted = i * WARP + lane < ROW_GROUPS && column >= 0 && column < image.width;
            groups[i] = Group{};
            if (wanted && static_cast<unsigned>(y) < readable_rows) {  // a negative y becomes huge
                groups[i] = *reinterpret_cast<const Group*>(src + (y * image.pitch + column));
            }
        }
    };
    const auto scale_at = [&](int column, int y) {
        return __fdividef(
            1.0f, window_weight(min(column, image.width - 1), y, image.width, image.height, image.radius));
    };
    const auto masked = [&](int offset, float value) {
        return offset <= LEAST ? value : value * mask.at[offset];
    };

    Group ahead[AHEAD][LOADS];
#pragma unroll
    for (int i = 0; i < AHEAD; ++i) fetch(top - R + i, ahead[i]);

    float pending[PIXELS][2 * R] = {};  // pending[p][k] belongs to output row y - R + k
    float scale[PIXELS] = {};
    for (int first = top - R; first < end; first += AHEAD) {
#pragma unroll
        for (int step = 0; step < AHEAD; ++step) {
            const int y = first + step;
            Group* row = staged[y & 1];
#pragma unroll
            for (int i = 0; i < LOADS; ++i) row[i * WARP + lane] = ahead[step][i];
            fetch(y + AHEAD, ahead[step]);
            __syncwarp();  // each lane is about to read its neighbours' pixels

            const auto* cells = reinterpret_cast<const Floats<PIXELS>*>(row);
            Floats<PIXELS> window[1 + 2 * HALO / PIXELS];
#pragma unroll
            for (int i = 0; i <= 2 * HALO / PIXELS; ++i) window[i] = cells[lane + i];
            const auto pixel = [&](int dx) { return window[(HALO + dx) / PIXELS].at[(HALO + dx) % PIXELS]; };

            Floats<PIXELS> finished;
#pragma unroll
            for (int p = 0; p < PIXELS; ++p) {
                float folded[R + 1], shares[R + 1];
                folded[0] = pixel(p);
#pragma unroll
                for (int i = 1; i <= R; ++i) folded[i] = masked(i, pixel(p - i) + pixel(p + i));
                Weights::apply(folded, shares);
#pragma unroll
                for (int j = 1; j <= R; ++j) shares[j] = masked(j, shares[j]);

                // Each sum moves down one place as it takes its share, so the shift costs nothing.
                finished.at[p] = pending[p][0] + shares[R];
#pragma unroll
                for (int k = 1; k < 2 * R; ++k) pending[p][k - 1] = pending[p][k] + shares[abs(k - R)];
                pending[p][2 * R - 1] = shares[R];
            }

            const int out = y - R;
            if (out < top || y >= end || x >= image.width) continue;
            if (out == top || out <= R || y >= image.height) {  // elsewhere as in the row above
#pragma unroll
                for (int p = 0; p < PIXELS; ++p) scale[p] = scale_at(x + p, out);
            }
#pragma unroll
            for (int p = 0; p < PIXELS; ++p) finished.at[p] *= scale[p];
            *reinterpret_cast<Floats<PIXELS>*>(dest + (out * image.pitch + x)) = finished;
        }
    }
}

// Radii past the graded ones are rare enough for the plain way: one thread a pixel.
__global__ void blur_any_radius(const float* __restrict__ src, float* __restrict__ dest, Layout image) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    if (x >= image.width) return;

    float sum = 0, weight_sum = 0;
    for (int sy = max(y - image.radius, 0); sy <= min(y + image.radius, image.height - 1); ++sy) {
        float row_sum = 0, row_weight = 0;  // one float sum over the whole window would lose digits
        for (int sx = max(x - image.radius, 0); sx <= min(x + image.radius, image.width - 1); ++sx) {
            const float weight = weight_at(abs(sx - x), abs(sy - y));
            row_sum += weight * src[sy * image.pitch + sx];
            row_weight += weight;
        }
        sum += row_sum;
        weight_sum += row_weight;
    }
    dest[y * image.pitch + x] = sum / weight_sum;
}

// Every strip reads 2R rows more than it writes, so long strips waste least: by default there are just
// enough to fill the card once. Kernels bound by memory do better with shorter ones, of `longest` rows.
template <typename Weights, int LEAST, int PIXELS, int AHEAD>
void launch_strips(const float* src, float* dest, Layout image, int longest = MAX_IMAGE_SIDE) {
    const auto kernel = blur_strips<Weights, LEAST, PIXELS, AHEAD>;
    int device = 0, multiprocessors = 0, blocks_each = 0;
    CUCH(cudaGetDevice(&device));
    CUCH(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUCH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, WARP, 0));

    const int across = (image.width + WARP * PIXELS - 1) / (WARP * PIXELS);
    const int down = std::max(1, multiprocessors * blocks_each / across);
    const int strip_rows = std::clamp((image.height + down - 1) / down, Weights::RADIUS, longest);
    const dim3 grid(across, (image.height + strip_rows - 1) / strip_rows);
    Mask mask{};
    std::fill_n(mask.at, image.radius + 1, 1.0f);
    kernel<<<grid, WARP>>>(src, dest, image, strip_rows, mask);
}

void launch(const float* src, float* dest, Layout image) {
    constexpr int SHORT_STRIP = 8;
    if (image.radius <= 1) {
        launch_strips<ExactWeights<1>, 0, 4, 4>(src, dest, image, SHORT_STRIP);
    } else if (image.radius <= 2) {
        launch_strips<ExactWeights<2>, 2, 4, 4>(src, dest, image, SHORT_STRIP);
    } else if (image.radius <= 5) {
        launch_strips<ExactWeights<5>, 3, 4, 4>(src, dest, image);
    } else if (image.radius <= 8) {
        launch_strips<ExactWeights<8>, 6, 4, 2>(src, dest, image);
    } else if (image.radius <= 15) {
        launch_strips<FactoredWeights<15, FitTo15>, 9, 4, 1>(src, dest, image);
    } else if (image.radius <= 24) {
        launch_strips<FactoredWeights<24, FitTo32>, 16, 2, 1>(src, dest, image);
    } else if (image.radius <= 32) {
        launch_strips<FactoredWeights<32, FitTo32>, 25, 2, 2>(src, dest, image);
    } else {
        constexpr int THREADS = 128;
        const dim3 grid((image.width + THREADS - 1) / THREADS, image.height);
        blur_any_radius<<<grid, THREADS>>>(src, dest, image);
    }
    CUCH(cudaGetLastError());
}

void finish_step(const char* step, Stopwatch& stopwatch) {
    CUCH(cudaDeviceSynchronize());
    report_time(step, stopwatch.lap_ms());
}

void cuda_blur(const Image<float>& src, Image<float>& dest, int radius) {
    const Layout image{src.width(), src.height(), radius, (src.width() + WARP - 1) / WARP * WARP};
    const size_t row_bytes = image.width * sizeof(float);
    const size_t pitch_bytes = image.pitch * sizeof(float);
    Stopwatch stopwatch;

    CUCH(cudaFree(nullptr));
    finish_step("context", stopwatch);

    DeviceBuffer<float> device_src(static_cast<size_t>(image.pitch) * image.height);
    DeviceBuffer<float> device_dest(static_cast<size_t>(image.pitch) * image.height);
    const PinnedRegion pinned_src(src.data(), src.bytes());
    const PinnedRegion pinned_dest(dest.data(), dest.bytes());
    if (image.width % GROUP != 0) {  // the last float4 of each row reaches into the padding
        CUCH(cudaMemset2D(device_src.data() + image.width, pitch_bytes, 0, pitch_bytes - row_bytes,
                          image.height));
    }
    finish_step("allocation", stopwatch);

    upload_quadrant();
    CUCH(cudaMemcpy2D(device_src.data(), pitch_bytes, src.data(), row_bytes, row_bytes, image.height,
                      cudaMemcpyHostToDevice));
    finish_step("upload", stopwatch);

    launch(device_src.data(), device_dest.data(), image);
    finish_step("kernel", stopwatch);

    CUCH(cudaMemcpy2D(dest.data(), row_bytes, device_dest.data(), pitch_bytes, row_bytes, image.height,
                      cudaMemcpyDeviceToHost));
    finish_step("download", stopwatch);
}
