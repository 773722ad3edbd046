// check = resident: the histogram and the scan are the GPU's work too. Speed is the time of the kernels, so a
// step that is left to the CPU would otherwise cost nothing.
#include "grader/checks/host_side.hpp"
#include "starter/equalise/equalise.hpp"

namespace {

class Resident : public Check {
public:
    Resident(const IniSection& /*section*/, const ExerciseRubric& /*rubric*/) {}

    Verdict run(Session& session, const Criterion& criterion, const Verdicts& /*earlier*/) const override {
        Examiner examiner = session.examiner(criterion.name);
        const Job job = session.exercise.make_job(examiner.fresh(session.rubric.probe));
        const Reply reply = examiner.call(job);
        if (!reply.returned()) return did_not_return(reply);
        reply.require_trace();

        if (reply.kernel_count() < 2) {
            return Mark::failed(
                reply.kernel_count() == 0 ? "no kernel was launched" : "only one kernel was launched",
                {{"counted on the CPU",
                  "The pixels must be counted by a kernel of their own. The mapping needs the counts of all "
                  "blocks, so it belongs in a later launch."}});
        }
        std::uint64_t last_kernel_ns = 0, first_download_ns = UINT64_MAX;
        for (const Activity& activity : reply.activities) {
            if (activity.step == Kernel) last_kernel_ns = std::max(last_kernel_ns, activity.start_ns);
            if (activity.step == Download) first_download_ns = std::min(first_download_ns, activity.start_ns);
        }
        if (first_download_ns < last_kernel_ns && reply.bytes_moved(Download) > job.output_bytes()) {
            return Mark::failed(
                format("%zu bytes besides the result were downloaded",
                       reply.bytes_moved(Download) - job.output_bytes()),
                {{"table made on the CPU",
                  "Something comes back to the host between the kernels. Leave the histogram on the GPU, "
                  "and turn it into the table with a kernel. Remove copies that were only for debugging."}});
        }
        Verdict verdict = Mark::passed(
            format("%zu kernels, and the counts stay on the GPU between them", reply.kernel_count()));
        // Zeros for the bins look the same in a trace, so this is for the instructor to decide.
        if (reply.bytes_moved(Upload) >= job.input_bytes() + LEVELS) {
            verdict.remarks.flags.push_back(
                format("%s: %zu bytes are uploaded besides the image. Check that they are not counts made on "
                       "the CPU.",
                       criterion.id.c_str(), reply.bytes_moved(Upload) - job.input_bytes()));
        }
        return verdict;
    }
};

const bool registered = register_check<Resident>("resident", {});

}  // namespace
