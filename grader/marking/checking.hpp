// Runs the checks that the marks depend on.
#pragma once

#include "grader/marking/session.hpp"
#include "grader/marking/settle.hpp"

// With `replay`, just that case is run.
Verdicts check_all(Session& session, const Criteria& criteria, const std::optional<Case>& replay = {});
