// What breaks only at the sizes and radii that are timed fails on the emulator too.
#include "tests/support.hpp"

TEST_CASE("large: block and grid exchanged") {
    Variant(WARMUP)
        .with("<<<blocks, BLOCK_THREADS>>>", "<<<BLOCK_THREADS, blocks>>>")
        .fails("launch refused", "the limit is 1024");
}

TEST_CASE("large: a grid that stops growing") {
    Variant(WARMUP)
        .with("const int blocks = (length + BLOCK_THREADS - 1) / BLOCK_THREADS;", "const int blocks = 1024;")
        .fails("strip never written", "The grid must grow with the input");
}

TEST_CASE("large: an index that overflows") {
    Variant(AVERAGE)
        .with("sum += src[sy * width + sx];", "sum += src[static_cast<short>(sx) + sy * width];")
        .fails("memory error", "out of bounds");
}

TEST_CASE("large: values that go wrong only far from the origin") {
    Variant(AVERAGE)
        .with("sum += src[sy * width + sx];", "sum += src[(sx & 4095) + sy * width];")
        .fails(Cause::WrongResult);
}

TEST_CASE("large: a failure at the largest width or height is explained like any other") {
    for (const auto& [size, index] : {std::pair("65535x1", "(sx & 4095) + sy * width"),
                                      std::pair("1x65535", "sx + (sy & 4095) * width")}) {
        Variant(AVERAGE)
            .with_rubric("[average]\n", format("[average]\ncases = %s @ 1\n", size))
            .with("src[sy * width + sx]", format("src[%s]", index))
            .on_emulator()
            .fails(Cause::WrongResult);
    }
}

TEST_CASE("large: wrong only at a timed radius") {
    Variant(AVERAGE)
        .starting_with("if (halfwindow == 15 && src.width() > 40) halfwindow = 14;")
        .fails("", "half-window 15");
}

TEST_CASE("large: no block of a sample runs twice, whatever the grid") {
    std::string lengths;
    for (int blocks = 1; blocks <= 40; ++blocks) lengths += format(" %d", 256 * blocks);
    Variant(WARMUP)
        .with_rubric("3000017", lengths)
        .with("if (i < length) dest[i] = src[i] + amount;",
              "if (i < length) dest[i] = amount, dest[i] += *(volatile float*)&src[i];")
        .on_emulator()
        .passes();
}

TEST_CASE("large: a wrong sample counts in an exercise without a spot check of its own") {
    Variant(RAYTRACER)
        .with("store_pixel(&dest[", "if (x >= 256) sum = sum * 0; store_pixel(&dest[")
        .fails(Cause::WrongResult);
}

TEST_CASE("large: a wrong sample counts where no smaller case can be computed in full") {
    Variant("tests/kernels/matmul/tiled.cu")
        .with_rubric("515x1031x263", "1031x1031x1031")
        .starting_with("if (1.0 * m * n * k > 1e9) k -= 1;")
        .fails(Cause::WrongResult);
}
