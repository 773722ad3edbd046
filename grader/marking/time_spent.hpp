// "Where the time went": one traced call at the timed size.
#pragma once

#include "grader/marking/grading.hpp"
#include "grader/marking/session.hpp"

std::string describe_time_spent(Session& session, const ExerciseResult& result);
