// Memory errors and races fail, even where the results are right.
#include "tests/support.hpp"

TEST_CASE("mistake: no bounds guard") {
    const Variant variant = Variant(NAIVE).with("if (x >= width || y >= height) return;", "");
    variant.fails("memory error", variant.place_of(STORE));
}

TEST_CASE("mistake: a read out of bounds that leaves the pixels right") {
    const Variant variant = Variant(NAIVE).with(
        STORE, "dest[y * width + x] = sum / weight_sum + (src[y * width + x + 1] == 12345.0f ? 1 : 0);");
    variant.fails("memory error", variant.place_of("12345"));
}

TEST_CASE("mistake: no barrier") {
    const Variant variant = Variant(TILED).with("__syncthreads();", "");
    variant.fails("race", "a race on shared memory");
}

TEST_CASE("mistake: no second barrier in the average filter") {
    Variant(AVERAGE_TILED)
        .with("__syncthreads();\n\n    const int x", "const int x")
        .fails("race", "cuda_average.cu:");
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
