// Finds the likely cause of a failure from what ran and what came out, never from the source text.
#pragma once

#include "grader/running/examiner.hpp"

// First the causes that any exercise can have; then the exercise's own diagnosis.
Diagnosis diagnose(Examiner& examiner, const Trial& failure);

// The strips at the right and the bottom that a grid rounded down leaves out.
std::optional<Hint> find_unwritten_strips(const Trial& trial);

// The rubric's probe, with a fresh input of this pattern.
Case probe_case(Examiner& examiner, const std::string& pattern);
