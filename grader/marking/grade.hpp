// Grades one exercise of one submission.
#pragma once

#include "grader/checks/checks.hpp"

// A folder, or one file that stands for the student's file of one exercise.
class Submission {
public:
    explicit Submission(std::string path);

    // The exercises that it holds: all for a folder, and for a file the one whose function it defines.
    std::vector<const ExerciseRubric*> exercises_in(const Rubric& rubric) const;

    // The path of the exercise's file `name`, if it is there.
    std::optional<std::string> find(const Exercise& exercise, const std::string& name) const;

private:
    std::string path_;
};

// `only` limits the criteria; those that they need are graded too. With `replay`, just that case is run.
ExerciseResult grade_exercise(const Setting& setting, const ExerciseRubric& rubric,
                              const Submission& submission, const Lines& only,
                              const std::optional<Case>& replay);
