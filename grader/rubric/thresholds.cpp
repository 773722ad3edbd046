#include "grader/rubric/thresholds.hpp"

#include <algorithm>
#include <cmath>

namespace {

constexpr double NOISE = 1.05;  // two times that are closer than this may change places in the next run
constexpr double MARGIN = 1.1;  // by which a solution beats its level, where the stage before it leaves room
constexpr double LEAST_STEP =
    0.25;  // of the way from the stage before to the level's own, on a logarithmic scale

bool is_slower(const StageRatio& a, const StageRatio& b) {
    return a.ratio < b.ratio;
}

// The same share of the stage's speed. Where that is the rubric's own figure but for noise, it is that
// figure.
double carried_over(const Level& level, double stage_ratio) {
    const double scale = level.stage_ratio > 0 ? stage_ratio / level.stage_ratio : 1;
    return std::max(scale, 1 / scale) < NOISE ? level.threshold : level.threshold * scale;
}

// As it is printed, so that a report and a handout state exactly what counts.
double rounded(double value) {
    return std::stod(format("%.3g", value));
}

}  // namespace

Threshold choose_threshold(const Level& level, const std::string& stage,
                           const std::vector<StageRatio>& all_stages, bool may_rise) {
    std::vector<StageRatio> stages;
    std::copy_if(all_stages.begin(), all_stages.end(), std::back_inserter(stages),
                 [](const StageRatio& one) { return one.ratio > 0; });
    if (stages.empty()) return {level.threshold};
    const auto own =
        std::find_if(stages.begin(), stages.end(), [&](const StageRatio& one) { return one.name == stage; });
    if (own == stages.end()) {
        const double fastest = std::max_element(stages.begin(), stages.end(), is_slower)->ratio;
        return {std::min(level.threshold, rounded(fastest / MARGIN))};
    }

    const double above = std::min_element(own, stages.end(), is_slower)->ratio;
    const StageRatio below =
        own == stages.begin() ? StageRatio{"", 0} : *std::max_element(stages.begin(), own, is_slower);
    const bool is_tied = above < below.ratio * NOISE * NOISE;
    const double most = is_tied ? std::min(above, below.ratio) / MARGIN
                                : std::max(above / MARGIN, std::sqrt(above * below.ratio));
    const bool keeps_clear = (level.stage_ratio > 0 || may_rise) && below.ratio > 0;
    const double least =
        keeps_clear ? below.ratio * std::max(NOISE, std::pow(above / below.ratio, LEAST_STEP)) : 0;

    const double value = std::min(std::max(carried_over(level, own->ratio), least), most);
    return {value == level.threshold ? value : rounded(value), is_tied ? below.name : ""};
}
