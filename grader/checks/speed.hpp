// check = speed: the ratio to the baseline, on the same GPU in the same run.
#pragma once

#include "grader/marking/verdict.hpp"

// What decides a speed criterion, once it has been measured.
struct SpeedEvidence {
    double ratio, spread, kernel_ms, floor_ms, call_ms, baseline_call_ms;
};

bool is_too_close_to_call(const SpeedEvidence& evidence, double threshold);

// `id` names the criterion in a flag.
Verdict judge_speed(const SpeedEvidence& evidence, const std::string& id, double threshold,
                    double call_factor);
