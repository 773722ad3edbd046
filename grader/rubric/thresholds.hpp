// What a level asks for on one GPU, given how fast the solutions are there, as measured or as estimated.
#pragma once

#include "grader/rubric/rubric.hpp"

struct StageRatio {
    std::string name;  // "tiled"
    double ratio;      // the baseline's time over its own. 0 for a stage that gets this workload wrong
};

// The solutions of an exercise on one workload, in their order.
struct StageTimes {
    double baseline_ms = 0;
    std::vector<StageRatio> stages{};
};

struct Threshold {
    double value;
    std::string tied_stage{};  // an earlier stage that this GPU cannot tell from the level's own. It earns
                               // the level too
};

// The level's stage and all later ones reach it with a margin. A share also lies clear of the earlier stages,
// and so does a plain threshold that `may_rise`.
Threshold choose_threshold(const Level& level, const std::string& stage,
                           const std::vector<StageRatio>& stages, bool may_rise = false);
