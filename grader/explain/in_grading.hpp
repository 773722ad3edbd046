// What a report says of speed besides the marks.
#pragma once

#include "grader/marking/grading.hpp"
#include "grader/marking/session.hpp"

// Gives the first level that was missed its top finding, and the levels that were not run their estimates.
// The marks are final by now, and stay as they are whatever goes wrong here.
void explain_levels(const Setting& setting, const Harness& walked, const Submission& submission,
                    ExerciseResult& result);
