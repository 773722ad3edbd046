// The report's last line.
#include "grader/report/text.hpp"

#include "tests/support.hpp"

namespace {

// The ending of a grading of blur in which `not_run` were not run, and all else failed.
std::string ending_without(const Lines& not_run) {
    const Rubric rubric = read_rubric(RUBRIC);
    Grading grading;
    ExerciseResult& blur = grading.exercises.emplace_back();
    for (const Criterion& criterion : rubric.of("blur").criteria) {
        blur.marks.emplace_back(
            &criterion, is_listed(not_run, criterion.name) ? Mark{Status::NotRun, ""} : Mark::failed(""));
    }
    return report_ending(grading);
}

}  // namespace

TEST_CASE("report: a bonus that needs a GPU is counted apart from the total's points") {
    expect_text(ending_without({"naive", "tiled", "tuned"}),
                "Provisional: 6 points and 2 bonus points need a GPU.");
    expect_text(ending_without({"tiled"}), "Provisional: 4 points need a GPU.");
    expect_text(ending_without({"tuned"}), "Provisional: 2 bonus points need a GPU.");
    CHECK(!contains(ending_without({}), "Provisional"));
}
