// `make calibrate`: times every solution on this card, and writes thresholds that lie between the stages.
#include <cmath>
#include <cstdio>
#include <map>

#include "grader/rubric/calibration.hpp"
#include "grader/running/card.hpp"
#include "grader/running/contest.hpp"
#include "starter/common/files.hpp"
#include "tools/stages.hpp"
#include "tools/thresholds.hpp"

namespace {

std::vector<StageRatio> time_stages(const Harness& harness, const Rubric& rubric,
                                    const ExerciseRubric& exercise, const Case& workload) {
    Worker baseline = stage_worker(harness, *exercise.exercise, "baseline");
    std::vector<StageRatio> ratios;
    for (const std::string& stage : stages_of(*exercise.exercise)) {
        const auto worker = std::make_shared<Worker>(stage_worker(harness, *exercise.exercise, stage));
        Contest contest({exercise, worker, true, 1}, baseline, workload);
        contest.time_until(rubric.pairs);
        // An early stage may not do this work yet.
        ratios.push_back({technique(stage), contest.fault ? 0 : contest.ratio()});
    }
    return ratios;
}

void calibrate(const Harness& harness, const std::string& rubric_path) {
    const Rubric rubric = read_rubric(rubric_path);
    const Card card = probe_card(harness);
    if (others_hold(card) && others_keep_busy(card)) {
        throw MachineFault({Cause::GpuBusy, "", harness.srun() + " make calibrate"});
    }

    std::string text = "# Thresholds for " + card.name +
                       ", written by `make calibrate`.\n# A line holds while the rubric has the workload "
                       "and default that its key names.\n";
    std::fputs(text.c_str(), stdout);
    for (const ExerciseRubric& exercise : rubric.exercises) {
        std::map<Case, std::vector<StageRatio>> measured;
        for (const Criterion& criterion : exercise.criteria) {
            const Level* level = criterion.check->level();
            if (level == nullptr) continue;
            std::vector<StageRatio>& ratios = measured[level->workload];
            if (ratios.empty()) ratios = time_stages(harness, rubric, exercise, level->workload);
            const Threshold threshold = choose_threshold(ratios, criterion, level->threshold);
            std::string entry = "\n#";
            for (const StageRatio& stage : ratios) {
                entry += stage.ratio > 0 ? format(" %s %.3gx", stage.name.c_str(), stage.ratio) : "";
            }
            entry += (threshold.remark.empty() ? "" : "\n# " + threshold.remark) +
                     format("\n%s = %.4g\n", calibration_key(*exercise.exercise, criterion).c_str(),
                            threshold.value);
            std::fputs(entry.c_str(), stdout);
            std::fflush(stdout);
            text += entry;
        }
    }
    const std::string path = calibration_path(card.name);
    std::filesystem::create_directories(std::filesystem::path(path).parent_path());
    write_file(path, text);
    std::printf("\nSaved in %s. `make dist` ships it.\n", path.c_str());
}

}  // namespace

int main(int argc, char** argv) {
    try {
        calibrate(Harness("build/gpu"), argc > 1 && *argv[1] != 0 ? argv[1] : "grader/rubric.ini");
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
