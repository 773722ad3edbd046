#pragma once

#include "grader/marking/grading.hpp"

// Gradescope's format. A grading that the machine spoiled has no score.
std::string results_json(const Grading& grading);
