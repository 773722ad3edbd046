// The workers that the Makefile builds from solutions/EXERCISE/N_TECHNIQUE.cu.
#pragma once

#include <algorithm>
#include <filesystem>

#include "grader/building/harness.hpp"
#include "grader/running/worker.hpp"

// The stems of the .cu files in a folder, in order.
inline Lines cuda_files_in(const std::string& folder) {
    Lines stems;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        if (entry.path().extension() == ".cu") stems.push_back(entry.path().stem());
    }
    std::sort(stems.begin(), stems.end());
    return stems;
}

inline Lines stages_of(const Exercise& exercise) {
    return cuda_files_in("solutions/" + exercise.facts.name);
}

// With the ungraded steps between them, such as "steps/3a_rows" after "3_tiled".
inline Lines ladder_of(const Exercise& exercise) {
    Lines ladder = stages_of(exercise);
    for (const std::string& step : cuda_files_in("solutions/" + exercise.facts.name + "/steps")) {
        const auto is_later = [&](const std::string& rung) {
            return !contains(rung, "/") && std::stoi(rung) > std::stoi(step);
        };
        ladder.insert(std::find_if(ladder.begin(), ladder.end(), is_later), "steps/" + step);
    }
    return ladder;
}

// "tiled" from "3_tiled".
inline std::string technique(const std::string& stage) {
    return stage.substr(stage.find('_') + 1);
}

inline Worker stage_worker(const Harness& harness, const Exercise& exercise, const std::string& stage,
                           const Limits& limits = {}) {
    return {exercise.function(), with_worker_environment({harness.worker(exercise, stage)}), limits};
}
