// Grades one exercise of one submission.
#pragma once

#include "grader/marking/grading.hpp"
#include "grader/marking/session.hpp"

// `only` limits the criteria; those that they need are graded too. With `replay`, just that case is run.
ExerciseResult grade_exercise(const Setting& setting, const ExerciseRubric& rubric,
                              const Submission& submission, const Lines& only,
                              const std::optional<Case>& replay);

ExerciseResult not_graded(const ExerciseRubric& rubric, const Lines& only, const Fault& fault);
