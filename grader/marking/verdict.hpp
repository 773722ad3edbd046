// What one check finds.
#pragma once

#include "grader/rubric/rubric.hpp"

enum class Status {
    Passed,
    Failed,
    NotRun,     // cannot be measured here, as speed cannot without a GPU
    NotGraded,  // the machine was at fault
};

struct Speed {
    double ratio = 0, spread = 0, ms = 0, threshold = 0;
};

// The costliest reason why a level was missed.
struct Slowness {
    std::string cause;
    int line = 0;  // in the student's CUDA file, or none
    std::string text;
};

struct Mark {
    Status status = Status::Failed;
    std::string summary;  // one line
    std::string details{};
    Hints hints{};
    Fault fault{};  // where a file, a build or a call is the reason
    std::optional<Case> failing_case{};
    std::optional<Speed> speed{};
    std::optional<double> estimate{};  // of the speed's ratio, where it was not measured
    std::optional<Slowness> slowness{};
    std::optional<bool> is_likely{};  // to be earned, for a level that is not run

    static Mark passed(std::string summary) { return {Status::Passed, std::move(summary)}; }
    static Mark failed(std::string summary, Hints hints = {}) {
        return {Status::Failed, std::move(summary), "", std::move(hints)};
    }
    static Mark failed(const Fault& fault, Hints hints = {}) {
        return {Status::Failed, fault.with_advice(), "", std::move(hints), fault};
    }
};

// What is worth saying besides the marks.
struct Remarks {
    Lines warnings{};  // for the student
    Lines flags{};     // for the instructor
    Lines pictures{};  // file names in the output folder

    // Each is said once.
    void add(const Remarks& more) {
        for (Lines Remarks::* list : {&Remarks::warnings, &Remarks::flags, &Remarks::pictures}) {
            for (const std::string& line : more.*list) {
                if (!is_listed(this->*list, line)) (this->*list).push_back(line);
            }
        }
    }
};

struct Verdict {
    Verdict(Mark own_mark = {}, Remarks own_remarks = {})
        : mark(std::move(own_mark)), remarks(std::move(own_remarks)) {}

    Mark mark;
    Remarks remarks;
    bool refutes_correct = false;  // `mark` is about a wrong result, which `correct` may have vouched for
};
