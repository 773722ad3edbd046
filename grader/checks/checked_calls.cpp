// check = checked-calls. Each call in turn does its work but returns an error, so only a check can throw.
#include "grader/checks/host_side.hpp"

namespace {

constexpr int MOST_CALLS_TRIED = 8;  // of each step

class CheckedCalls : public Check {
public:
    CheckedCalls(const IniSection& /*section*/, const ExerciseRubric& /*rubric*/) {}

    Verdict run(Session& session, const Criterion& criterion, const Verdicts& /*earlier*/) const override {
        constexpr double SHARE_OF_PROBE = 1.0 / 16;
        const Case& probe = session.rubric.probe;
        const Case input = session.exercise.shrunk_to(probe, session.exercise.cost(probe) * SHARE_OF_PROBE);
        const Job job = session.exercise.make_job(session.examiner(criterion.name).fresh(input));
        Worker worker = session.start_worker({ONE_QUEUE});
        int failures = 0;
        for (const Step step : {Allocation, Upload, Download}) {
            CallOptions options;
            options.failing_step = step;
            for (; options.failing_call < MOST_CALLS_TRIED; ++options.failing_call, ++failures) {
                const Reply reply = worker.call(job, options);
                if (reply.summary.failure_injected == 0) {
                    if (!reply.returned()) return did_not_return(reply);
                    break;
                }
                if (reply.summary.outcome != Outcome::Threw &&
                    reply.summary.outcome != Outcome::ThrewCudaError) {
                    return Mark::failed(
                        format("%s number %d returned an error, and %s carried on", STEP_NAMES[step],
                               options.failing_call + 1, session.exercise.function().c_str()),
                        {{"unchecked call", "Put CUCH(...) around every allocation and copy."}});
                }
            }
        }
        const Reply reply = worker.call(job);
        const bool delivered =
            reply.returned() &&
            reply.outputs[0].bytes != std::vector<unsigned char>(job.outputs[0].bytes(), HOST_POISON);
        const bool uploaded = reply.summary.calls[Upload] > 0 ||
                              reply.summary.calls[Download] == 0;  // managed memory needs neither
        if (failures == 0 || !delivered || !uploaded) {
            return Mark::failed("the input must go up, and a result must come back into `dest`");
        }
        return Mark::passed(format("each of %d allocations and copies throws when it fails", failures));
    }
};

const bool has_checked_calls = register_check<CheckedCalls>("checked-calls", {});

}  // namespace
