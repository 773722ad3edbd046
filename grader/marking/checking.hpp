// Runs the checks that the marks depend on.
#pragma once

#include "grader/marking/session.hpp"
#include "grader/marking/settle.hpp"

// One run of one check. What this machine cannot measure is "not run".
Verdict run_check(Session& session, const Criterion& criterion, const Verdicts& earlier);

// With `replay`, just that case is run.
Verdicts check_all(Session& session, const Criteria& criteria, const std::optional<Case>& replay = {});
