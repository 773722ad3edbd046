// Makes sure that a failure is the work's before it costs points.
#pragma once

#include "grader/marking/session.hpp"

// Throws MachineFault if the machine may have caused any of the verdicts. No worker may be alive.
Remarks rule_out_the_machine(const Setting& setting, const ExerciseRubric& rubric, const Verdicts& verdicts);
