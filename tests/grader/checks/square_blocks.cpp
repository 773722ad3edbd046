// The shape of the launch that really ran.
#include "tests/support.hpp"

namespace {

Variant with_small_blocks() {
    return Variant(AVERAGE).with("static_cast<int>(std::sqrt(max_threads))", "16").on_emulator();
}

}  // namespace

TEST_CASE("mistake: blocks that are not the largest square") {
    with_small_blocks().with_rubric("implied_by = tiled\n", "").fails("block shape", "16x16x1", "launch");
}

TEST_CASE("blocks that were chosen for speed do not fail where speed is not measured") {
    const Report::Test launch = with_small_blocks().grade("launch").tests.at("launch");
    CHECK(launch.verdict == "not run");
    CHECK(launch.mistakes == Lines{"block shape"});
    expect_text(launch.output, "keep them: on a GPU, passing tiled");
}
