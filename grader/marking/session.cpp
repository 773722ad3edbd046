#include "grader/checks/checks.hpp"
#include "starter/common/image_io.hpp"

Session::Session(const Setting& grading_setting, const ScratchFolder& worker_folder,
                 ExerciseResult& exercise_result)
    : setting(grading_setting),
      scratch(worker_folder),
      result(exercise_result),
      rubric(*result.rubric),
      exercise(*rubric.exercise),
      examiner(rubric, start_worker(), setting.card.has_value(), setting.seed),
      baseline(with_worker_environment({setting.harness.worker(exercise, "baseline")}), Limits{}) {}

Worker Session::start_worker(Lines launcher) const {
    launcher.push_back(scratch / "worker");
    return {setting.harness.confine(with_worker_environment(launcher), exercise, scratch),
            setting.call_limits()};
}

Contest& Session::contest(const Case& workload) {
    return contests_.try_emplace(workload, examiner, baseline, workload).first->second;
}

bool Session::save_picture(const std::string& kind, const Trial& trial) {
    const auto picture = trial.expected().shape.samples() == 0 ? std::nullopt : exercise.draw(trial);
    if (!picture) return false;
    const std::string name = exercise.facts.name + "-" + kind + ".png";
    write_image(setting.output_folder + "/" + name, *picture);
    result.pictures.push_back(name);
    return true;
}
