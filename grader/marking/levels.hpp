// What a speed level asks for on the GPU in sight.
#pragma once

#include "grader/marking/session.hpp"
#include "grader/rubric/thresholds.hpp"

struct LevelHere {
    double threshold;
    bool is_provisional = false;  // the pack has no times for this GPU, so the threshold is another's
    double baseline_ms = 0;       // as recorded, where a stand-in takes the baseline's place
};

// Measures the solutions first, where they are at hand and that has not been done. Throws MachineFault.
LevelHere level_here(Session& session, const Criterion& criterion);

// A calibration replaces the rubric's figure. No figure asks for more than the solutions deliver, or than a
// pack has stated.
double threshold_from(const StageTimes& times, const Calibrations& files, const Exercise& exercise,
                      const Criterion& criterion);

// In a students' copy, which has only the files.
LevelHere level_in_pack(const Calibrations& files, const Exercise& exercise, const Criterion& criterion,
                        bool has_stand_in);
