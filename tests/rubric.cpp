// The rubric file and its calibration.
#include "grader/rubric/rubric.hpp"

#include <algorithm>

#include "tests/support.hpp"

namespace {

const Criterion& tiled_of(const Rubric& rubric) {
    const std::vector<Criterion>& criteria = rubric.of("blur").criteria;
    return *std::find_if(criteria.begin(), criteria.end(),
                         [](const Criterion& one) { return one.name == "tiled"; });
}

}  // namespace

TEST_CASE("rubric: a typo is refused with its line") {
    const ScratchFolder folder;
    const std::string rubric = read_file("grader/rubric.ini");
    const std::tuple<const char*, const char*, const char*> typos[] = {
        {"threshold = 1.8", "treshold = 1.8", "unknown key 'treshold'"},
        {"threshold = 1.8", "threshold = 1,8", "written like 1.5"},
        {"threshold = 1.8", "threshold 1.8", "expected [section] or key = value"},
        {"points = 6", "points = -6", "must be a number"},
        {"[blur/tiled]", "[blurr/tiled]", "cannot be 'blurr'"},
        {"[blur/tiled]", "[blur/naive]", "already stands at"},
        {"needs = tiled", "needs = tilde", "cannot be 'tilde'"},
        {"implied_by = tiled", "implied_by = tilde", "cannot be 'tilde'"},
        {"check = times", "check = time", "cannot be 'time'"},
        {"cases = 259x67 @ 2", "cases = 259*67 @ 2", "is not a size"},
        {"cases = 259x67 @ 2", "cases = 259x67", "give the radius"},
    };
    for (const auto& [right, wrong, cause] : typos) {
        write_file(folder / "rubric.ini", changed(rubric, right, wrong));
        const std::string error = error_of([&] { read_rubric(folder / "rubric.ini"); });
        expect_text(error,
                    format("rubric.ini:%zu: ", split_lines(rubric.substr(0, rubric.find(right) + 1)).size()));
        expect_text(error, cause);
    }
}

TEST_CASE("rubric: Windows line ends and a byte-order mark change nothing") {
    const ScratchFolder folder;
    write_file(folder / "rubric.ini",
               "\xEF\xBB\xBF" + changed(read_file("grader/rubric.ini"), "\n", " \r\n"));
    CHECK(tiled_of(read_rubric(folder / "rubric.ini")).threshold ==
          tiled_of(read_rubric("grader/rubric.ini")).threshold);
}

TEST_CASE("rubric: a calibration holds only for the workload that it measured") {
    const ScratchFolder folder;
    Rubric rubric = read_rubric("grader/rubric.ini");
    write_file(folder / "card.ini", calibration_key(tiled_of(rubric)) + " = 2.25\n");
    const Lines uncalibrated = apply_calibration(rubric, folder / "card.ini");
    CHECK(tiled_of(rubric).threshold == 2.25);
    CHECK(is_listed(uncalibrated, "blur/coalesced"));
    CHECK(!is_listed(uncalibrated, "blur/tiled"));

    write_file(folder / "rubric.ini",
               changed(read_file("grader/rubric.ini"), "timed = 4096x4096 @ 5", "timed = 4096x4096 @ 6"));
    rubric = read_rubric(folder / "rubric.ini");
    CHECK(is_listed(apply_calibration(rubric, folder / "card.ini"), "blur/tiled"));
}
