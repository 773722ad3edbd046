#include "grader/marking/levels.hpp"

#include "grader/running/stage_times.hpp"

double threshold_from(const StageTimes& times, const Calibrations& files, const Exercise& exercise,
                      const Criterion& criterion) {
    const std::string key = calibration_key(exercise, criterion);
    Level level = *criterion.check->level();
    if (const auto calibrated = files.calibrated.find(key); calibrated != files.calibrated.end()) {
        level = {level.workload, calibrated->second};
    }
    return files.at_most_stated(key, choose_threshold(level, criterion.stage, times.stages).value);
}

LevelHere level_in_pack(const Calibrations& files, const Exercise& exercise, const Criterion& criterion,
                        bool has_stand_in) {
    const Level& level = *criterion.check->level();
    const std::string key = calibration_key(exercise, criterion),
                      time = baseline_key(exercise, level.workload);
    for (const Figures* own : {&files.handed_out, &files.calibrated}) {
        if (own->count(key) == 0 || (has_stand_in && own->count(time) == 0)) continue;
        return {files.at_most_stated(key, own->at(key)), false, has_stand_in ? own->at(time) : 0};
    }
    return {files.at_most_stated(key, level.threshold), true};
}

LevelHere level_here(Session& session, const Criterion& criterion) {
    const Setting& setting = session.setting;
    const Exercise& exercise = session.exercise;
    const Calibrations files(setting.measured_gpu().kind());
    if (setting.harness.is_pack()) {
        return level_in_pack(files, exercise, criterion, setting.harness.has_stand_in(exercise));
    }
    // No code of a student's may be alive meanwhile: it could lower the thresholds of the whole class.
    const StageTimer timer(setting.harness, setting.rubric, session.rubric,
                           criterion.check->level()->workload);
    const StageTimes times = setting.harness.stages(exercise).empty()
                                 ? StageTimes()
                                 : timer.on(setting.measured_gpu(), [&] { session.restart(); });
    return {threshold_from(times, files, exercise, criterion)};
}
