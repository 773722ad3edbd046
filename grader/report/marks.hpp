// What grading produces.
#pragma once

#include "grader/rubric/rubric.hpp"

enum class Status {
    Passed,
    Failed,
    NotRun,     // needs a GPU, and there is none
    NotGraded,  // the machine was at fault
};

struct Mark {
    Status status = Status::Failed;
    std::string summary;  // one line
    std::string details{};
    Hints hints{};
    double ratio = 0, spread = 0, ms = 0;  // of a speed criterion

    static Mark passed(std::string summary) { return {Status::Passed, std::move(summary)}; }
    static Mark failed(std::string summary, Hints hints = {}) {
        return {Status::Failed, std::move(summary), "", std::move(hints)};
    }
};

struct ExerciseResult {
    const ExerciseRubric* rubric = nullptr;
    std::vector<std::pair<const Criterion*, Mark>> marks;
    std::string fault;    // why it was not graded
    std::string profile;  // where the time went
    Lines warnings;       // for the student
    Lines flags;          // for the instructor
    Lines pictures;       // file names in the output folder
};

struct Grading {
    std::string card;  // empty on the emulator
    std::uint64_t seed = 0;
    std::string fault;  // why nothing was graded
    Lines notes;
    std::vector<ExerciseResult> exercises;
    double seconds = 0;

    bool is_graded() const;
};

std::string report_heading(const Grading& grading);
std::string report_exercise(const ExerciseResult& result);
std::string report_ending(const Grading& grading);

// Gradescope's format. A grading that the machine spoiled has no score.
std::string results_json(const Grading& grading);
