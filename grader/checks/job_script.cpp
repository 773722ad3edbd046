// check = job-script: a batch script that asks for the right resources and starts the program.
#include <algorithm>

#include "grader/checks/checks.hpp"
#include "grader/checks/sbatch.hpp"

namespace {

bool loads_cuda(const Lines& command) {
    const bool loads = command[0] == "ml" ||
                       (command[0] == "module" && (is_listed(command, "load") || is_listed(command, "add")));
    return loads && std::any_of(command.begin(), command.end(), [](const std::string& word) {
               return contains(lower_case(word), "cuda") && word[0] != '-';
           });
}

}  // namespace

Mark check_job_script(const std::string& text, const Criterion& criterion) {
    const BatchScript script = read_batch_script(text);
    if (!script.refusal.empty()) {
        return Mark::failed("sbatch would refuse " + criterion.file, {{"script refused", script.refusal}});
    }
    if (script.commands.empty() && !script.minutes && !script.memory_mb && !script.gpus) {
        return Mark::failed(criterion.file + " is not written yet");
    }

    Hints hints;
    const auto require = [&](const std::optional<double>& asked, double wanted, const char* unit,
                             const char* advice) {
        if (asked == wanted) return;
        hints.push_back({"job resources", (asked ? format("It asks for %g %s, not %g. ", *asked, unit, wanted)
                                                 : format("No directive asks for %g %s. ", wanted, unit)) +
                                              advice});
    };
    require(script.minutes, criterion.minutes, "minutes",
            "--time takes minutes, minutes:seconds or hours:minutes:seconds.");
    require(script.memory_mb, criterion.memory_mb, "MB of memory",
            "--mem counts in MB unless a unit follows, and 1G is 1024M.");
    require(script.gpus, criterion.gpus, "GPU", "Use --gpus or --gres.");
    if (!hints.empty()) {
        for (const std::string& remark : script.remarks) hints.push_back({"ignored directive", remark});
    }

    const auto& commands = script.commands;
    const auto start = std::find_if(commands.begin(), commands.end(), [&](const Lines& command) {
        return contains("/" + command[0] + " ", "/srun ") && contains(join(command, " "), criterion.program);
    });
    if (start == commands.end()) {
        hints.push_back({"no srun", "No command starts " + criterion.program + " through srun."});
    }
    if (std::none_of(commands.begin(), start, loads_cuda)) {
        hints.push_back(
            {"no module", "Load the CUDA module, with `module load`, before the program starts."});
    }
    if (!hints.empty()) return Mark::failed(criterion.file + " does not yet do what the task asks", hints);
    return Mark::passed("asks for the right resources, loads CUDA and uses srun");
}
