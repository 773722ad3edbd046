#include "grader/marking/blame.hpp"

#include "grader/running/control.hpp"

Remarks rule_out_the_machine(const Setting& setting, const ExerciseRubric& rubric, const Verdicts& verdicts) {
    const Mark* doubtful = nullptr;
    bool was_timed = false;
    for (const auto& [name, verdict] : verdicts) {
        if (verdict.mark.fault.may_be_the_machines()) doubtful = &verdict.mark;
        was_timed |= verdict.mark.speed && verdict.mark.status != Status::NotRun;
    }
    if (doubtful != nullptr) {
        const Exercise& exercise = *rubric.exercise;
        run_control(setting.harness, exercise,
                    exercise.make_job(doubtful->failing_case.value_or(rubric.probe)));
    }
    if (!setting.gpu) return {};

    const bool ran_and_failed = doubtful != nullptr && doubtful->fault.cause != Cause::CompileError;
    if (ran_and_failed) probe_gpu(setting.harness);
    if (!(was_timed || ran_and_failed) || !others_hold(*setting.gpu)) return {};
    if (was_timed) refuse_if_busy(*setting.gpu);
    return {{}, {"the GPU was in use by other processes, which may have changed the times."}};
}
