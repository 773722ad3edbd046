// The sizes that only a GPU can compute, tried on the emulator with a few blocks of each launch.
#pragma once

#include "grader/marking/session.hpp"

// Fails for a refused launch or a wild access. A sample that looks wrong is shrunk, and then computed in full
// where that is quick. Where it is not, the wrong values of a single kernel count as they are.
std::optional<Verdict> sample_large_inputs(const Session& session, Examiner& examiner,
                                           const std::string& name, const std::vector<Case>& cases);

Hint large_inputs_only();

// Runs large cases in full. One that the emulator cannot finish within the limits is no fault of the
// student's.
std::optional<Verdict> compute_slow_cases(const Session& session, Examiner& examiner, const std::string& name,
                                          const std::vector<Case>& cases);
