// doctest runs the criteria of a finished grading, one subcase each, and writes their verdicts as JUnit's
// XML.
#pragma once

#include "grader/marking/grading.hpp"

void run_criteria(const Grading& grading, const std::string& junit_file);
