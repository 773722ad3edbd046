// How fast the solutions are on a GPU. They are measured once, and the result stays beside the harness until
// they, the workload or the toolchain change.
#pragma once

#include <functional>

#include "grader/rubric/thresholds.hpp"
#include "grader/running/gpu.hpp"

class StageTimer {
public:
    StageTimer(const Harness& harness, const Rubric& rubric, const ExerciseRubric& exercise, Case workload);

    // Measures unless that has been done, and calls `free_the_gpu` first. Throws MachineFault.
    StageTimes on(const Gpu& gpu, const std::function<void()>& free_the_gpu = [] {}) const;

    // Measures in any case.
    StageTimes anew_on(const Gpu& gpu) const;

    // What has been measured on any GPU.
    std::vector<std::pair<GpuKind, StageTimes>> all_kept() const;

private:
    std::string path_for(const GpuKind& gpu) const { return folder_ + "/" + gpu.stem() + ".ini"; }
    StageTimes measure(const Gpu& gpu) const;

    const Harness& harness_;
    const Rubric& rubric_;
    const ExerciseRubric& exercise_;
    Case workload_;
    std::string folder_;
};
