#include "grader/rubric/calibration.hpp"

#include <filesystem>

std::string calibration_path(const std::string& card) {
    return "grader/calibration/" + join(split(lower_case(card), " /"), "-") + ".ini";
}

std::string calibration_key(const Exercise& exercise, const Criterion& criterion) {
    const auto& [workload, threshold] = *criterion.check->level();
    return format("%s %s:%s %g", criterion.id.c_str(), exercise.facts.parameters.spell(workload).c_str(),
                  workload.pattern.c_str(), threshold);
}

Lines apply_calibration(Rubric& rubric, const std::string& path) {
    const IniSection calibration = std::filesystem::exists(path) ? read_ini(path)[0] : IniSection{};
    Lines uncalibrated;
    for (ExerciseRubric& exercise : rubric.exercises) {
        for (Criterion& criterion : exercise.criteria) {
            Level* level = criterion.check->level();
            if (level == nullptr) continue;
            if (const IniEntry* entry =
                    calibration.optional(calibration_key(*exercise.exercise, criterion))) {
                level->threshold = entry->number(0.001);
            } else {
                uncalibrated.push_back(criterion.id);
            }
        }
    }
    return uncalibrated;
}
