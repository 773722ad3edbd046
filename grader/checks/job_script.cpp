#include "grader/checks/job_script.hpp"

#include <algorithm>

#include "grader/checks/sbatch.hpp"
#include "grader/marking/session.hpp"

namespace {

bool loads_cuda(const Lines& command) {
    const bool loads = command[0] == "ml" ||
                       (command[0] == "module" && (is_listed(command, "load") || is_listed(command, "add")));
    return loads && std::any_of(command.begin(), command.end(), [](const std::string& word) {
               return contains(lower_case(word), "cuda") && word[0] != '-';
           });
}

class JobScript : public Check {
public:
    JobScript(const IniSection& section, const ExerciseRubric& /*rubric*/)
        : task_{section.required("file").value, section.required("program").value,
                section.required("minutes").number(), section.required("memory_mb").number(),
                section.required("gpus").number()} {}

    Needs needs() const override { return Needs::Files; }

    Verdict run(Session& session, const Criterion& /*criterion*/,
                const Verdicts& /*earlier*/) const override {
        const auto [text, fault] = session.submission.read(session.exercise, task_.file);
        return fault ? Mark::failed(fault) : judge_job_script(text, task_);
    }

private:
    JobTask task_;
};

const bool has_job_script =
    register_check<JobScript>("job-script", {"file", "program", "minutes", "memory_mb", "gpus"});

}  // namespace

Mark judge_job_script(const std::string& text, const JobTask& task) {
    const BatchScript script = read_batch_script(text);
    if (!script.refusal.empty()) {
        return Mark::failed("sbatch would refuse " + task.file, {{"script refused", script.refusal}});
    }
    if (script.commands.empty() && !script.minutes && !script.memory_mb && !script.gpus) {
        return Mark::failed(task.file + " is not written yet");
    }

    Hints hints;
    const auto require = [&](const std::optional<double>& asked, double wanted, const char* unit,
                             const char* advice) {
        if (asked == wanted) return;
        hints.push_back({"job resources", (asked ? format("It asks for %g %s, not %g. ", *asked, unit, wanted)
                                                 : format("No directive asks for %g %s. ", wanted, unit)) +
                                              advice});
    };
    require(script.minutes, task.minutes, "minutes",
            "--time takes minutes, minutes:seconds or hours:minutes:seconds.");
    require(script.memory_mb, task.memory_mb, "MB of memory",
            "--mem counts in MB unless a unit follows, and 1G is 1024M.");
    require(script.gpus, task.gpus, "GPU", "Use --gpus or --gres.");
    if (!hints.empty()) {
        for (const std::string& remark : script.remarks) hints.push_back({"ignored directive", remark});
    }

    const auto& commands = script.commands;
    const auto start = std::find_if(commands.begin(), commands.end(), [&](const Lines& command) {
        return contains("/" + command[0] + " ", "/srun ") && contains(join(command, " "), task.program);
    });
    if (start == commands.end()) {
        hints.push_back({"no srun", "No command starts " + task.program + " through srun."});
    }
    if (std::none_of(commands.begin(), start, loads_cuda)) {
        hints.push_back(
            {"no module", "Load the CUDA module, with `module load`, before the program starts."});
    }
    if (!hints.empty()) return Mark::failed(task.file + " does not yet do what the task asks", hints);
    return Mark::passed("asks for the right resources, loads CUDA and uses srun");
}
