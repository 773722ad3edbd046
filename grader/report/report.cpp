// The report that a student reads, and the same as results.json.
#include <algorithm>
#include <cinttypes>
#include <nlohmann/json.hpp>

#include "grader/report/marks.hpp"

namespace {

constexpr std::size_t WIDTH = 96;

struct Points {
    double earned = 0, regular = 0, bonus = 0, not_run = 0;

    void add(const ExerciseResult& result) {
        for (const auto& [criterion, mark] : result.marks) {
            (criterion->bonus ? bonus : regular) += criterion->points;
            if (mark.status == Status::Passed) earned += criterion->points;
            if (mark.status == Status::NotRun) not_run += criterion->points;
        }
    }

    std::string text() const {
        return format("%g of %g points", earned, regular) +
               (bonus > 0 ? format(" (a bonus can add up to %g)", bonus) : "");
    }
};

Points total(const Grading& grading) {
    Points points;
    for (const ExerciseResult& result : grading.exercises) points.add(result);
    return points;
}

const char* status_name(Status status) {
    constexpr const char* NAMES[] = {"passed", "failed", "not run", "not graded"};
    return NAMES[static_cast<int>(status)];
}

// The causes come first: they are what the student needs.
std::string explanation(const Mark& mark) {
    Lines parts;
    for (const Hint& hint : mark.hints) parts.push_back("Hint: " + hint.text);
    if (!mark.details.empty()) parts.push_back(mark.details);
    return wrap(join(parts, "\n"), WIDTH);
}

nlohmann::ordered_json test_json(const Criterion& criterion, const Mark& mark) {
    nlohmann::ordered_json test = {{"name", criterion.id}, {"max_score", criterion.points}};
    if (mark.status != Status::NotGraded) {
        test["score"] = mark.status == Status::Passed ? criterion.points : 0;
    }
    if (mark.status == Status::Passed || mark.status == Status::Failed) {
        test["status"] = status_name(mark.status);
    }
    test["output"] = trim(std::string(status_name(mark.status)) + ": " + wrap(mark.summary, WIDTH) + "\n" +
                          explanation(mark));
    test["visibility"] = "visible";
    Lines mistakes;
    for (const Hint& hint : mark.hints) {
        if (!is_listed(mistakes, hint.tag)) mistakes.push_back(hint.tag);
    }
    auto& extra = test["extra_data"] = {{"title", criterion.title},
                                        {"verdict", status_name(mark.status)},
                                        {"bonus", criterion.bonus},
                                        {"mistakes", mistakes}};
    if (mark.ratio > 0) {
        extra["speed"] = {{"ratio", mark.ratio},
                          {"spread", mark.spread},
                          {"ms", mark.ms},
                          {"threshold", criterion.threshold}};
    }
    return test;
}

}  // namespace

bool Grading::is_graded() const {
    return fault.empty() && std::all_of(exercises.begin(), exercises.end(),
                                        [](const ExerciseResult& result) { return result.fault.empty(); });
}

std::string report_heading(const Grading& grading) {
    if (!grading.fault.empty()) {
        return "NOT GRADED. This is a fault of the machine, not of the work.\n" + wrap(grading.fault, WIDTH) +
               "\n";
    }
    std::string text = format("Grading on %s. SEED=%" PRIu64 " repeats this run.\n",
                              grading.card.empty() ? "the emulator" : grading.card.c_str(), grading.seed);
    for (const std::string& note : grading.notes) text += wrap(note, WIDTH) + "\n";
    return text;
}

std::string report_exercise(const ExerciseResult& result) {
    Points points;
    points.add(result);
    std::string text = "\n" + result.rubric->exercise->facts.name + ": ";
    if (!result.fault.empty()) {
        return text + "NOT GRADED. This says nothing about the work.\n" +
               indent(wrap(result.fault, WIDTH), "  ") + "\n";
    }

    text += points.text() + "\n";
    for (const auto& [criterion, mark] : result.marks) {
        const std::string start = format(
            "  %-8s %-11s %3g/%-2g ", mark.status == Status::Failed ? "FAILED" : status_name(mark.status),
            criterion->name.c_str(), mark.status == Status::Passed ? criterion->points : 0,
            criterion->points);
        text += start +
                trim(indent(wrap(mark.summary, WIDTH - start.size() / 2), std::string(start.size(), ' '))) +
                "\n";
        if (!explanation(mark).empty()) text += "\n" + indent(explanation(mark), "      ") + "\n\n";
    }
    for (const std::string& warning : result.warnings) {
        text += indent(wrap("Warning: " + warning, WIDTH), "  ") + "\n";
    }
    for (const std::string& flag : result.flags) {
        text += indent(wrap("Flagged for the instructor: " + flag, WIDTH), "  ") + "\n";
    }
    if (!result.profile.empty()) text += "\n" + indent(result.profile, "  ") + "\n";
    return text;
}

std::string report_ending(const Grading& grading) {
    if (!grading.is_graded()) return "\nNot graded: no score was recorded.\n";
    const Points points = total(grading);
    return "\nTotal: " + points.text() +
           (points.not_run > 0 ? format(". Provisional: %g points for speed need a GPU", points.not_run)
                               : "") +
           ".\n";
}

std::string results_json(const Grading& grading) {
    nlohmann::ordered_json json, tests = nlohmann::ordered_json::array(),
                                 exercises = nlohmann::ordered_json::object();
    std::string output = report_heading(grading);
    for (const ExerciseResult& result : grading.exercises) {
        output += report_exercise(result);
        for (const auto& [criterion, mark] : result.marks) tests.push_back(test_json(*criterion, mark));
        exercises[result.rubric->exercise->facts.name] = {{"fault", result.fault},
                                                          {"warnings", result.warnings},
                                                          {"flags", result.flags},
                                                          {"profile", result.profile},
                                                          {"pictures", result.pictures}};
    }
    if (grading.is_graded()) json["score"] = total(grading).earned;
    json["execution_time"] = grading.seconds;
    json["output"] = output + report_ending(grading);
    json["output_format"] = "text";
    json["test_output_format"] = "text";
    json["tests"] = tests;
    json["extra_data"] = {{"format", 1},
                          {"graded", grading.is_graded()},
                          {"fault", grading.fault},
                          {"provisional", grading.card.empty()},
                          {"card", grading.card},
                          {"seed", grading.seed},
                          {"notes", grading.notes},
                          {"exercises", exercises}};
    return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}
