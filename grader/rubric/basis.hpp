// What in a rubric and its calibrations can change a mark. Class grading goes by it to know what to grade
// again.
#pragma once

#include "grader/rubric/rubric.hpp"

// One fact a line, the same however the files are commented, spaced or titled. Each exercise has a line
// "exercise NAME", and one "data PATH" for each file or folder that its inputs come from.
Lines describe_basis(const std::string& rubric_path, const std::vector<const ExerciseRubric*>& chosen);
