// The estimated times of the baseline and the solutions. Students have no source of those, so the times are
// worked out beforehand.
#pragma once

#include "grader/explain/estimate.hpp"
#include "grader/rubric/thresholds.hpp"

struct StageEstimates {
    StageTimes time, work;  // by Estimate::ms, and by Estimate::work_ms
};

// As JSON, for each of the exercise's timed workloads and each GPU.
std::string estimate_all_stages(const Harness& harness, const ExerciseRubric& rubric);

// From what that wrote, or from the sources where this copy of the lab has them. Such times are kept for the
// next call. For a workload on which no level is timed, there is only the baseline's.
std::optional<StageEstimates> estimated_stage_times(const Harness& harness, const ExerciseRubric& rubric,
                                                    const Case& workload, const GpuModel& gpu);
