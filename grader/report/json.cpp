#include "grader/report/json.hpp"

#include <nlohmann/json.hpp>

#include "grader/marking/settle.hpp"
#include "grader/report/text.hpp"

namespace {

nlohmann::ordered_json test_json(const Criterion& criterion, const Mark& mark) {
    nlohmann::ordered_json test = {{"name", criterion.id}, {"max_score", criterion.points}};
    if (mark.status != Status::NotGraded) test["score"] = points_earned(criterion, mark);
    if (mark.status == Status::Passed || mark.status == Status::Failed) {
        test["status"] = status_name(mark.status);
    }
    test["output"] = report_mark(mark);
    test["visibility"] = "visible";
    Lines mistakes;
    for (const Hint& hint : mark.hints) {
        if (!is_listed(mistakes, hint.tag)) mistakes.push_back(hint.tag);
    }
    auto& extra = test["extra_data"] = {{"title", criterion.title},
                                        {"verdict", status_name(mark.status)},
                                        {"cause", name_of(mark.fault.cause)},
                                        {"bonus", criterion.bonus},
                                        {"mistakes", mistakes}};
    if (mark.speed) {
        extra["speed"] = {{"ratio", mark.speed->ratio},
                          {"spread", mark.speed->spread},
                          {"ms", mark.speed->ms},
                          {"threshold", mark.speed->threshold}};
    }
    if (mark.estimate) extra["estimated_ratio"] = *mark.estimate;
    if (mark.is_likely) extra["likely"] = *mark.is_likely;
    if (mark.slowness) {
        extra["slowness"] = {{"cause", mark.slowness->cause}, {"line", nullptr}};
        if (mark.slowness->line > 0) extra["slowness"]["line"] = mark.slowness->line;
    }
    return test;
}

}  // namespace

std::string results_json(const Grading& grading) {
    nlohmann::ordered_json json, tests = nlohmann::ordered_json::array(),
                                 exercises = nlohmann::ordered_json::object();
    std::string output = report_heading(grading);
    for (const ExerciseResult& result : grading.exercises) {
        output += report_exercise(result);
        for (const auto& [criterion, mark] : result.marks) tests.push_back(test_json(*criterion, mark));
        exercises[result.rubric->exercise->facts.name] = {
            {"fault", result.fault.sentence()},
            {"cause", name_of(result.fault.cause)},
            {"warnings", result.remarks.warnings},
            {"flags", result.remarks.flags},
            {"profile", result.profile},
            {"pictures", result.remarks.pictures},
            {"provisional", grading.gpu.empty() || result.is_provisional()}};
    }
    if (grading.is_graded()) json["score"] = grading.total().earned;
    json["execution_time"] = grading.seconds;
    json["output"] = output + report_ending(grading);
    json["output_format"] = "text";
    json["test_output_format"] = "text";
    json["tests"] = tests;
    json["extra_data"] = {{"format", 1},
                          {"graded", grading.is_graded()},
                          {"fault", grading.fault.sentence()},
                          {"cause", name_of(grading.fault.cause)},
                          {"provisional", grading.gpu.empty() || grading.is_provisional()},
                          {"card", grading.gpu},
                          {"seed", grading.seed},
                          {"notes", grading.notes},
                          {"exercises", exercises}};
    return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}
