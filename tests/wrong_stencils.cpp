// Honest mistakes, each a small change to a solution, with the verdict and the hint that it must get.
#include "tests/support.hpp"

namespace {

constexpr const char* GRID = "grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y)";
constexpr const char* GUARD = "if (x >= width || y >= height) return;";
constexpr const char* SKIP_OUTSIDE = "if (sx < 0 || sx >= width || sy < 0 || sy >= height) continue;";
constexpr const char* INSIDE = "const bool inside = sx >= 0 && sx < width && sy >= 0 && sy < height";

// "cuda_blur.cu:34", for the line that holds `text`.
std::string place_of(const Variant& variant, const std::string& text) {
    return format("cuda_%s.cu:%zu", variant.exercise.c_str(),
                  split_lines(variant.source.substr(0, variant.source.find(text) + 1)).size());
}

}  // namespace

TEST_CASE("mistake: block count rounded down") {
    Variant(NAIVE)
        .with(GRID, "grid(width / block.x, height / block.y)")
        .fails("strip never written",
               "the right strip (columns 288 to 292) and the bottom strip (rows 136 to 138)");
}

TEST_CASE("mistake: block count rounded down in one direction of Sobel") {
    Variant("solutions/sobel/1_coalesced.cu")
        .with("(src.width() + BLOCK_WIDTH - 1) / BLOCK_WIDTH", "max(1, src.width() / BLOCK_WIDTH)")
        .fails("strip never written", "the right strip");
}

TEST_CASE("mistake: width and height exchanged") {
    Variant(NAIVE)
        .with("device_dest, width, height, radius);", "device_dest, height, width, radius);")
        .fails("width and height exchanged", "only when the image is square");
}

TEST_CASE("mistake: y tested against the width") {
    Variant(NAIVE)
        .with(GUARD, "if (x >= width || y >= width) return;")
        .fails("width and height exchanged", "only when the image is square");
}

TEST_CASE("mistake: no bounds guard") {
    const Variant variant = Variant(NAIVE).with(GUARD, "");
    variant.fails("memory error", place_of(variant, STORE));
}

TEST_CASE("mistake: a read out of bounds that leaves the pixels right") {
    const Variant variant = Variant(NAIVE).with(
        STORE, "dest[y * width + x] = sum / weight_sum + (src[y * width + x + 1] == 12345.0f ? 1 : 0);");
    variant.fails("memory error", place_of(variant, "12345"));
}

TEST_CASE("mistake: border clamped") {
    Variant(NAIVE)
        .with(SKIP_OUTSIDE, "")
        .with("src[sy * width + sx]", "src[min(max(sy, 0), height - 1) * width + min(max(sx, 0), width - 1)]")
        .fails("border rule", "(top, left, bottom, right). The border is clamped");
}

TEST_CASE("mistake: weights not renormalised") {
    Variant(NAIVE)
        .with(SKIP_OUTSIDE, "const bool outside = sx < 0 || sx >= width || sy < 0 || sy >= height;")
        .with("src[sy * width + sx]", "(outside ? 0 : src[sy * width + sx])")
        .fails("border rule", "not out of what it is divided by");
}

TEST_CASE("mistake: Sobel clamped at the border") {
    Variant("solutions/sobel/2_precision.cu")
        .with(SKIP_OUTSIDE, "")
        .with("(sy * width + sx)", "(min(max(sy, 0), height - 1) * width + min(max(sx, 0), width - 1))")
        .fails("border rule", "The border is clamped");
}

TEST_CASE("mistake: an unsigned coordinate plus a negative offset") {
    Variant(NAIVE)
        .with(SKIP_OUTSIDE, "if (sx >= width || sy >= height) continue;")
        .with("const int sx = x + dx;",
              "const int sx = min(static_cast<unsigned>(x) + dx, width - 1u) + (x + dx >= width);")
        .with("const int sy = y + dy;",
              "const int sy = min(static_cast<unsigned>(y) + dy, height - 1u) + (y + dy >= height);")
        .fails("top and left only", "unsigned");
}

TEST_CASE("mistake: halo not loaded") {
    Variant(TILED)
        .with(INSIDE, std::string(INSIDE) +
                          " && sx >= left && sx < left + TILE_WIDTH && sy >= top && sy < top + TILE_HEIGHT")
        .fails("tile seams", "The halo is not loaded");
}

TEST_CASE("mistake: corners of the halo not loaded") {
    Variant(TILED)
        .with(INSIDE,
              std::string(INSIDE) +
                  " && ((sx >= left && sx < left + TILE_WIDTH) || (sy >= top && sy < top + TILE_HEIGHT))")
        .fails("tile seams", "The corners of the halo");
}

TEST_CASE("mistake: halo of the average filter one short") {
    Variant("solutions/average/2_tiled.cu")
        .with(INSIDE, std::string(INSIDE) + " && (column < span - 1 || halfwindow == 0)")
        .fails("tile seams", "tile seams");
}

TEST_CASE("mistake: return before the barrier") {
    Variant(TILED)
        .with("    // With its halo",
              "if (left + threadIdx.x >= width || top + threadIdx.y >= height) return; //")
        .fails("last blocks only", "return before the barrier");
}

TEST_CASE("mistake: no barrier") {
    const Variant variant = Variant(TILED).with("__syncthreads();", "");
    variant.fails("race", "a race on shared memory");
}

TEST_CASE("mistake: no second barrier in the average filter") {
    Variant("solutions/average/2_tiled.cu")
        .with("__syncthreads();  // the column sums", "//")
        .fails("race", "cuda_average.cu:");
}

TEST_CASE("mistake: radius fixed at 5") {
    Variant(NAIVE).starting_with("radius = 5;").fails("radius fixed", "These radii pass: 5.");
}

TEST_CASE("mistake: radius capped") {
    Variant(NAIVE)
        .starting_with("radius = min(radius, 8);")
        .fails("radius fixed", "These fail: 9, 16, 17, 32");
}

TEST_CASE("mistake: window one short") {
    Variant(NAIVE)
        .with("dx <= radius", "dx < radius")
        .with("dy <= radius", "dy < radius")
        .fails("window size", "one short");
}

TEST_CASE("mistake: window of the average filter one short") {
    Variant(AVERAGE)
        .with("min(x + halfwindow, width - 1)", "min(x + max(halfwindow - 1, 0), width - 1)")
        .fails("window size", "one short");
}

TEST_CASE("mistake: wrong centre weight") {
    Variant(NAIVE).with("CENTRE_WEIGHT", "1.0f").fails("centre weight", "The centre weight is 1, not 5");
}

TEST_CASE("mistake: weights by another distance") {
    Variant(NAIVE)
        .with("abs(dx) + abs(dy)", "max(abs(dx), abs(dy))")
        .fails("wrong weights", "The weights it really used");
}

TEST_CASE("mistake: the loop sums the centre pixel") {
    Variant(AVERAGE)
        .with("src[sy * width + sx]", "src[y * width + x]")
        .fails("output equals input", "The output equals the input");
}

TEST_CASE("mistake: plain char pixels") {
    Variant(AVERAGE)
        .with("src[sy * width + sx]", "static_cast<signed char>(src[sy * width + sx])")
        .fails("bright pixels only", "Plain char is signed");
}

TEST_CASE("mistake: an 8-bit sum") {
    Variant(AVERAGE).with("int sum = 0;", "uint8_t sum = 0;").fails("bright pixels only", "overflows");
}

TEST_CASE("mistake: filtering in place") {
    Variant(NAIVE)
        .with("(device_src, device_dest, width", "(device_src, device_src, width")
        .with("dest.data(), device_dest", "dest.data(), device_src")
        .fails("filtering in place", "depends on thread order");
}

TEST_CASE("mistake: elements for bytes in the download") {
    Variant(NAIVE)
        .with("device_dest, bytes, cudaMemcpyDeviceToHost", "device_dest, src.size(), cudaMemcpyDeviceToHost")
        .fails("short copy", "Only the first 40727 of the 162908 bytes");
}

TEST_CASE("mistake: elements for bytes in the upload") {
    Variant(NAIVE)
        .with("src.data(), bytes", "src.data(), src.size()")
        .fails("short copy", "of the input were uploaded");
}

TEST_CASE("mistake: elements for bytes everywhere") {
    Variant(NAIVE).with("src.size() * sizeof(float)", "src.size()").fails("", "multiply by sizeof(float)");
}

TEST_CASE("mistake: result not copied back") {
    Variant(NAIVE).with(DOWNLOAD, "").fails("result not copied back", "0 of the 162908 bytes");
}

TEST_CASE("mistake: over 1024 threads and no check") {
    Variant(NAIVE)
        .with("BLOCK_HEIGHT = 8", "BLOCK_HEIGHT = 64")
        .with("CUCH(cudaGetLastError());", "")
        .fails("launch refused", "2048 threads a block, and the limit is 1024");
}

TEST_CASE("mistake: too much shared memory and no check") {
    Variant(NAIVE)
        .with("<<<grid, block>>>", "<<<grid, block, 300000>>>")
        .with("CUCH(cudaGetLastError());", "")
        .fails("launch refused", "the limit is 49152");
}

TEST_CASE("mistake: a host pointer given to the kernel") {
    Variant(NAIVE)
        .with("(device_src, device_dest, width", "(src.data(), device_dest, width")
        .fails("memory error", "device memory");
}

TEST_CASE("mistake: the host reads device memory") {
    Variant(NAIVE)
        .with(DOWNLOAD, "dest.data()[0] = device_dest[0];")
        .fails("", on_gpu() ? "crashed" : "device memory");
}

TEST_CASE("mistake: adding into memory that nothing wrote") {
    Variant(NAIVE)
        .with(STORE, "dest[y * width + x] += sum / weight_sum;")
        .fails("uninitialised memory", "nothing has written");
}

TEST_CASE("mistake: a leak is only a warning") {
    const Report report = Variant(NAIVE).with("CUCH(cudaFree(device_src));", "").grade();
    CHECK(report.earned() == Lines{"correct"});
    expect_text(report.printed, "Warning: each call leaks 162908 bytes");
}

TEST_CASE("mistake: an unchecked copy") {
    Variant(NAIVE)
        .with(UPLOAD, "cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice);")
        .fails("unchecked call", "upload number 1", "checked");
}

TEST_CASE("mistake: blocks that are not the largest square") {
    Variant(AVERAGE)
        .with("static_cast<int>(std::sqrt(max_threads))", "16")
        .on_emulator()
        .fails("block shape", "16x16x1", "launch");
}

TEST_CASE("card: clock stopped before the kernel ends") {
    Variant(TIMED)
        .with("CUCH(cudaDeviceSynchronize());  // without", "//")
        .fails("clock stopped early", "Launches are asynchronous", "timed");
}

TEST_CASE("mistake: errors without a pattern get no guess") {
    Report report =
        Variant(NAIVE)
            .with(STORE, "dest[y * width + x] = sum / weight_sum + (x == 41 && y == 12 ? 0.5f : 0);")
            .grade();
    CHECK(report.tests["correct"].mistakes == Lines{});
    expect_text(report.printed, "fit no pattern");
    expect_text(report.printed, "The first wrong cell is x = 41, y = 12");
}

TEST_CASE("mistake: a compile error shows the first errors") {
    const Variant variant = Variant(NAIVE).with(STORE, "dest[y * width + x] = summ / weight_sum;");
    const Report report = variant.grade("");
    CHECK(report.score == 0);
    CHECK(report.tests.at("correct").mistakes == Lines{"does not compile"});
    expect_text(report.printed, "does not compile");
    expect_text(report.printed, "summ");
}

TEST_CASE("mistake: warm-up launches an empty grid") {
    Variant("solutions/warmup/1_naive.cu")
        .with("if (length == 0) return;", "")
        .fails("empty grid", "launch nothing for an empty input");
}

TEST_CASE("mistake: warm-up fades at the threshold and keeps its other points") {
    const Report report =
        Variant("solutions/warmup/1_naive.cu").with("src[i] > threshold", "src[i] >= threshold").grade("");
    CHECK(report.earned() == Lines{"add", "fade"});
    expect_text(report.printed, "use >, not >=");
}
