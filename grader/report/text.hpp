// The report that a student reads.
#pragma once

#include "grader/marking/grading.hpp"

const char* status_name(Status status);

std::string report_heading(const Grading& grading);
std::string report_exercise(const ExerciseResult& result);
std::string report_mark(const Mark& mark);
std::string report_ending(const Grading& grading);
