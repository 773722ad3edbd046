// Reads the rubric's lists of cases and patterns.
#pragma once

#include "grader/core/ini.hpp"
#include "grader/rubric/rubric.hpp"

Lines read_patterns(const IniEntry& entry, const std::string& text, const Exercise& exercise);

// "SIZES [@ VALUES]... [: PATTERNS]" stands for every combination. There is one @ for each of the exercise's
// options.
std::vector<Case> read_cases(const IniEntry& entry, const ExerciseRubric& rubric);

// With no pattern named, it takes the exercise's first.
Case read_case(const IniEntry& entry, const ExerciseRubric& rubric);

// A criterion's `workload`, or else the exercise's timed one.
Case read_workload(const IniSection& section, const ExerciseRubric& rubric);
