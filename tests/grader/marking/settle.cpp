// From verdicts to marks.
#include "grader/marking/settle.hpp"

#include <algorithm>

#include "grader/checks/speed.hpp"
#include "tests/support.hpp"

namespace {

// Asks `check` for each verdict that the settling wants, and returns the marks by name.
template <typename CheckByName>
std::map<std::string, Mark> marks_with(const ExerciseRubric& rubric, CheckByName check) {
    Criteria criteria;
    for (const Criterion& criterion : rubric.criteria) criteria.push_back(&criterion);
    Verdicts verdicts;
    while (const Criterion* next = next_to_check(criteria, verdicts)) {
        verdicts[next->name] = check(next->name);
    }
    const std::vector<Mark> settled = settle(criteria, verdicts);
    std::map<std::string, Mark> marks;
    for (std::size_t i = 0; i < criteria.size(); ++i) marks[criteria[i]->name] = settled[i];
    return marks;
}

Verdict wrong_on(const std::string& pattern) {
    Verdict verdict = Mark::failed("wrong on the timed input");
    verdict.mark.failing_case = Case{pattern};
    verdict.refutes_correct = true;
    return verdict;
}

}  // namespace

TEST_CASE("settle: a mark that was implied falls with the one that implied it") {
    const Rubric rubric = read_rubric(RUBRIC);
    const auto marks_when_tuned_is = [&](const Verdict& tuned) {
        return marks_with(rubric.of("average"), [&](const std::string& name) -> Verdict {
            return name == "tuned" ? tuned : name == "launch" ? Mark::failed("16x16") : Mark::passed("yes");
        });
    };
    CHECK(marks_when_tuned_is(Mark::failed("slow")).at("launch").summary == "earned with tiled");
    const auto marks = marks_when_tuned_is(wrong_on("noise"));
    CHECK(marks.at("correct").summary == "wrong on the timed input");
    CHECK(marks.at("tiled").summary == "needs correct first");
    CHECK(marks.at("launch").summary == "16x16");
    CHECK(marks.at("checked").status == Status::Passed);
}

TEST_CASE("settle: a wrong result refutes only what `correct` vouched for") {
    const Rubric rubric = read_rubric(RUBRIC);
    const auto marks = marks_with(rubric.of("raytracer"), [](const std::string& name) -> Verdict {
        return name == "tuned" ? wrong_on("crowd") : Mark::passed("yes");
    });
    CHECK(marks.at("correct").status == Status::Passed);
    CHECK(marks.at("tuned").status == Status::Failed);
}

TEST_CASE("settle: partial points rise between two ratios, and fall with what they need") {
    const ScratchFolder folder;
    write_file(folder / "rubric.ini",
               changed(read_file(RUBRIC), "threshold = 1.8", "threshold = 2\npartial_from = 1"));
    const Rubric rubric = read_rubric(folder / "rubric.ini");
    const std::vector<Criterion>& criteria = rubric.of("blur").criteria;
    const auto points = [&](const std::string& name, double ratio, double threshold, bool is_right = true) {
        const auto marks = marks_with(rubric.of("blur"), [&](const std::string& checked) -> Verdict {
            if (checked == name) return judge_speed({ratio, 0.01, 1, 0.1, 20, 20}, name, threshold, 3);
            return checked == "coalesced" && !is_right ? wrong_on("noise") : Mark::passed("yes");
        });
        const auto is_named = [&](const Criterion& one) { return one.name == name; };
        return points_earned(*std::find_if(criteria.begin(), criteria.end(), is_named), marks.at(name));
    };
    CHECK(points("tiled", 0.9, 2) == 0);
    CHECK(points("tiled", 1.5, 2) == 2);
    CHECK(points("tiled", 1.999, 2) == 3.9);
    CHECK(points("tiled", 7, 2) == 4);
    CHECK(points("tiled", 3, 4) == 2);  // calibration has moved the threshold
    CHECK(points("tiled", 1.5, 2, false) == 0);
    CHECK(points("naive", 0.49, 0.5) == 0);
}

TEST_CASE("settle: every passed mark has its grounds under random verdicts") {
    const Rubric rubric = read_rubric(RUBRIC);
    Random random(11);
    for (int round = 0; round < 500; ++round) {
        const ExerciseRubric& exercise = rubric.exercises[round % rubric.exercises.size()];
        std::map<std::string, bool> own;
        const auto marks = marks_with(exercise, [&](const std::string& name) -> Verdict {
            const int draw = random.between(0, 9);
            own[name] = draw > 2;
            if (draw == 0 && name != "correct") return wrong_on(exercise.patterns[0]);
            return draw == 1  ? Mark{Status::NotRun, "no GPU"}
                   : draw > 2 ? Mark::passed("yes")
                              : Mark::failed("no");
        });
        const auto passed = [&](const std::string& name) { return marks.at(name).status == Status::Passed; };
        for (const Criterion& criterion : exercise.criteria) {
            const bool implied =
                std::any_of(criterion.implied_by.begin(), criterion.implied_by.end(), passed);
            const bool earned =
                own[criterion.name] && std::all_of(criterion.needs.begin(), criterion.needs.end(), passed);
            const auto is_open = [&](const std::string& name) {
                return marks.at(name).status == Status::NotRun;
            };
            CHECK(!marks.at(criterion.name).summary.empty());
            if (std::any_of(criterion.implied_by.begin(), criterion.implied_by.end(), is_open)) {
                CHECK(marks.at(criterion.name).status != Status::Failed);
            }
            if (criterion.name != "correct") CHECK(passed(criterion.name) == (implied || earned));
        }
    }
}
