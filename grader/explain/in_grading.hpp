// What a report says of speed besides the marks.
#pragma once

#include <future>

#include "grader/marking/grading.hpp"
#include "grader/marking/session.hpp"

class Explainer;
using ComingExplainer = std::future<std::shared_ptr<Explainer>>;

// Builds and interprets the files while they are being graded, if the job has room and `only` names a level
// or nothing.
ComingExplainer start_explainer(const Setting& setting, const Harness& interpreted,
                                const ExerciseRubric& rubric, const Submission& submission,
                                const Lines& only);

// Gives the first level that was missed its top finding, and the levels that were not run their estimates.
// The marks are final by now, and stay as they are whatever goes wrong here.
void explain_levels(ComingExplainer coming, ExerciseResult& result);
