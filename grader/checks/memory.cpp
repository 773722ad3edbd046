// Memory errors and races: compute-sanitizer on a GPU, the checked build on the emulator.
#include <future>

#include "grader/checks/checks.hpp"

namespace {

struct ToolRun {
    std::string printed;
    std::string obstacle;  // why the tool saw less than all
};

ToolRun run_tool(const Session& session, const std::string& tool, const std::vector<Job>& jobs) {
    Lines launcher = {session.setting.harness.sanitizer(),
                      "--tool",
                      tool,
                      "--print-limit",
                      "8",
                      "--show-backtrace",
                      "device",
                      "--report-api-errors",
                      "no"};
    if (tool == "memcheck") {
        launcher.insert(launcher.end(), {"--padding", "4096"});  // or an overrun may land in the next block
    }
    Worker worker = session.start_worker(launcher);
    CallOptions options;
    options.trace = false;   // CUPTI cannot start under the sanitizer
    options.poison = false;  // poison would count as initialised

    ToolRun run;
    for (const Job& job : jobs) {
        const Reply reply = worker.call(job, options);
        run.printed += reply.printed;
        if (reply.returned() || reply.not_written()) continue;
        run.obstacle = worker.explain(reply, "under it, the worker");
        break;
    }
    run.printed += worker.finish().output;
    const std::size_t refusal = std::min(run.printed.find("========= Error: Device not supported"),
                                         run.printed.find("========= Error: Failed to"));
    if (refusal != std::string::npos) run.obstacle = split_lines(run.printed.substr(refusal))[0];
    if (run.obstacle.empty() && !contains(run.printed, " SUMMARY: ")) run.obstacle = "it printed no summary";
    return run;
}

std::string check_on_gpu(Session& session, const std::vector<Case>& cases) {
    if (session.setting.harness.sanitizer().empty()) {
        session.result.warnings.emplace_back(
            "memory and race checks not run: this toolkit has no compute-sanitizer.");
        return "";
    }
    std::vector<Job> jobs;
    jobs.reserve(cases.size());
    for (const Case& input : cases) jobs.push_back(session.exercise.make_job(input));
    std::vector<std::pair<std::string, std::future<ToolRun>>> runs;
    for (const std::string tool : {"memcheck", "racecheck", "initcheck", "synccheck"}) {
        runs.emplace_back(
            tool, std::async(std::launch::async, run_tool, std::cref(session), tool, std::cref(jobs)));
    }
    Lines finished;
    Hints& faults = session.examiner.memory_faults;
    for (auto& [tool, future] : runs) {
        const ToolRun run = future.get();
        Lines ignored;
        const bool memory_is_sound = faults.empty();
        if (tool == "racecheck" || memory_is_sound) {
            collect_faults(run.printed, faults, ignored);  // one bad index trips several tools
        }
        if (run.obstacle.empty()) {
            finished.push_back(tool);
        } else if (faults.empty()) {
            session.result.warnings.push_back(tool + " not run: " + excerpt(run.obstacle, 1));
        }
    }
    return join(finished, ", ");
}

}  // namespace

std::string check_memory(Session& session, const std::vector<Case>& cases) {
    if (session.examiner.on_gpu) return check_on_gpu(session, cases);
    CallOptions options;
    for (const Case& input : cases) {
        if (session.examiner.call(session.exercise.make_job(input), options).ending) break;
        options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
    }
    return "ASan, UBSan, the race check";
}
