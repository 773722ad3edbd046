// Where calibration puts a threshold.
#include "tools/thresholds.hpp"
#include "tests/support.hpp"

namespace {

Criterion level(double threshold, const std::string& stage = "tiled") {
    Criterion criterion;
    criterion.id = "blur/" + stage;
    criterion.stage = stage;
    criterion.threshold = threshold;
    return criterion;
}

}  // namespace

TEST_CASE("speed: a threshold lies between the stages or says that it cannot") {
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 4}, {"coalesced", 16}}, level(1.8)).value ==
          doctest::Approx(2));
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 16}, {"coalesced", 9}}, level(1.8)).value ==
          doctest::Approx(3));
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 4}}, level(0.5, "naive")).value == 0.5);
    const Threshold blurred = choose_threshold({{"naive", 1}, {"tiled", 1.1}}, level(1.8));
    CHECK(blurred.value < 1);
    expect_text(blurred.remark, "CANNOT TELL tiled from naive");
}
