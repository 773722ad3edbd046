// Whether right results were computed by the GPU.
#pragma once

#include "grader/marking/session.hpp"

Mark no_kernel_ran(const Session& session, const Trial& trial);

bool needs_a_kernel(const Examiner& examiner, const Trial& trial);

// Audits the uploads of these cases, and runs them with all launches dropped. Nothing: all is well.
std::optional<Verdict> check_provenance(const Session& session, Examiner& examiner, const std::string& name,
                                        const std::vector<Case>& cases);

// Runs the cases, which have passed, again while the serial code does nothing.
std::optional<Verdict> check_without_serial(const Session& session, const std::vector<Case>& cases);

// On the timed input the result must be right, and the host nearly idle. That input is too large for the
// reference, so the baseline stands in. Being slow there is no error.
std::optional<Verdict> check_timed_size(Session& session);
