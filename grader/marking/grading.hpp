// What grading produces.
#pragma once

#include <algorithm>

#include "grader/marking/settle.hpp"

struct ExerciseResult {
    const ExerciseRubric* rubric = nullptr;
    std::vector<std::pair<const Criterion*, Mark>> marks;
    Fault fault;          // why it was not graded
    std::string profile;  // where the time went
    Remarks remarks;

    bool is_provisional() const {
        return std::any_of(marks.begin(), marks.end(),
                           [](const auto& one) { return one.second.status == Status::NotRun; });
    }
};

struct Points {
    double earned = 0, regular = 0, bonus = 0, not_run = 0, bonus_not_run = 0;

    void add(const ExerciseResult& result) {
        for (const auto& [criterion, mark] : result.marks) {
            (criterion->bonus ? bonus : regular) += criterion->points;
            earned += points_earned(*criterion, mark);
            if (mark.status == Status::NotRun) {
                (criterion->bonus ? bonus_not_run : not_run) += criterion->points;
            }
        }
    }
};

struct Grading {
    std::string gpu;  // empty on the emulator
    std::uint64_t seed = 0;
    Fault fault;  // why nothing was graded
    Lines notes;
    std::vector<ExerciseResult> exercises;
    double seconds = 0;

    Points total() const {
        Points points;
        for (const ExerciseResult& result : exercises) points.add(result);
        return points;
    }

    bool is_provisional() const {
        return std::any_of(exercises.begin(), exercises.end(),
                           [](const ExerciseResult& result) { return result.is_provisional(); });
    }

    bool is_graded() const {
        return !fault && std::none_of(exercises.begin(), exercises.end(), [](const ExerciseResult& result) {
            return static_cast<bool>(result.fault);
        });
    }
};
