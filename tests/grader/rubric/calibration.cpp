// Thresholds that were measured on one card.
#include <algorithm>

#include "grader/rubric/calibration.hpp"
#include "tests/support.hpp"

namespace {

const Criterion& tiled_of(const Rubric& rubric) {
    const std::vector<Criterion>& criteria = rubric.of("blur").criteria;
    return *std::find_if(criteria.begin(), criteria.end(),
                         [](const Criterion& one) { return one.name == "tiled"; });
}

}  // namespace

TEST_CASE("rubric: a calibration holds only for the workload that it measured") {
    const ScratchFolder folder;
    Rubric rubric = read_rubric(RUBRIC);
    write_file(folder / "card.ini", calibration_key(find_exercise("blur"), tiled_of(rubric)) + " = 2.25\n");
    const Lines uncalibrated = apply_calibration(rubric, folder / "card.ini");
    CHECK(tiled_of(rubric).check->level()->threshold == 2.25);
    CHECK(is_listed(uncalibrated, "blur/coalesced"));
    CHECK(!is_listed(uncalibrated, "blur/tiled"));

    write_file(folder / "rubric.ini",
               changed(read_file(RUBRIC), "timed = 4096x4096 @ 5", "timed = 4096x4096 @ 6"));
    rubric = read_rubric(folder / "rubric.ini");
    CHECK(is_listed(apply_calibration(rubric, folder / "card.ini"), "blur/tiled"));
}

TEST_CASE("rubric: a rubric and a calibration of format 1 still hold") {
    const ScratchFolder folder;
    write_file(folder / "card.ini",
               "blur/tiled 4096x4096@5:noise 1.8 = 2.5\nsobel/shared 4096x4096@0:noise 92 = "
               "99\nraytracer/tuned 1280x960@0:crowd 3 = 6\n");
    Rubric rubric = read_rubric("tests/data/released/rubric.ini");
    const Lines uncalibrated = apply_calibration(rubric, folder / "card.ini");
    CHECK(tiled_of(rubric).check->level()->threshold == 2.5);
    CHECK(is_listed(uncalibrated, "sobel/tuned"));
    for (const char* id : {"sobel/shared", "raytracer/tuned"}) CHECK(!is_listed(uncalibrated, id));
}
