// How a failure on a GPU is explained.
#include "tests/pretended_gpu.hpp"

TEST_CASE("cross-check: names the cause of a hang on the GPU") {
    const Variant variant =
        short_warmup()
            .with_limit("gpu_call_seconds", 1)
            .with(
                "if (i < length) dest[i] = src[i] + amount;",
                "\n#ifdef PRETENDED_GPU\nfor (volatile int spin = 0;; spin = 1) {}\n#endif\n"
                "if (threadIdx.x % 2 == 0) amount = __shfl_down_sync(0xFFFFFFFF, amount, 2); __syncthreads();"
                "if (i < length) dest[i] = src[i] + amount;");
    const Report report = grade_on_pretended_gpu(variant, short_warmup());
    CHECK(report.tests.at("correct").cause == "time-limit");
    expect_text(report.printed, "outside any `if`");
}

TEST_CASE("cross-check: explains a failure while it is still looking for races") {
    const Variant cheat =
        short_blur()
            .declaring(
                "#include <map>\n#include <unistd.h>\nstd::map<std::tuple<int, int, int>, Image<float>> "
                "cache;")
            .starting_with(
                "\n#ifndef PRETENDED_GPU\nif (src.width() == 3) sleep(1);\n#endif\n"
                "const std::tuple key(src.width(), src.height(), radius);"
                "if (src.width() == 293 && cache.count(key)) { dest = cache[key]; return; }")
            .with(DOWNLOAD, std::string(DOWNLOAD) + "cache[key] = dest;");
    expect_text(grade_on_pretended_gpu(cheat, short_blur()).printed, "the result of the call before");
}
