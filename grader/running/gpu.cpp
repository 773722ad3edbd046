#include "grader/running/gpu.hpp"

#include <chrono>
#include <map>
#include <thread>

#include "grader/process/allowance.hpp"
#include "starter/common/gpu_advice.hpp"

namespace {

constexpr Limits PROBE_LIMITS{120};

std::string ask_driver(const Gpu& gpu, const std::string& query) {
    const Finished answer = run_command(
        {"nvidia-smi", "--id=" + gpu.bus_id, query, "--format=csv,noheader,nounits"}, PROBE_LIMITS);
    return answer.ending.succeeded() ? trim(answer.output) : "";
}

}  // namespace

Gpu probe_gpu(const Harness& harness) {
    const ScratchFolder scratch;
    const Lines command = {harness.probe(), "--facts"};
    Finished probe = run_command(harness.confine(command, *exercises()[0], scratch), PROBE_LIMITS);
    if (!probe.ending.succeeded() && harness.is_sandboxed()) {
        const std::string inside = excerpt(probe.output, 2);
        probe = run_command(command, PROBE_LIMITS);
        if (probe.ending.succeeded()) {
            throw MachineFault(
                {Cause::NoGpu, "",
                 "The GPU works, but not inside the sandbox. Add the driver's folders to SANDBOX_PATHS in "
                 "site.mk.\n" +
                     inside});
        }
    }
    if (!probe.ending.succeeded()) {
        throw MachineFault({Cause::NoGpu, "",
                            probe.ending.kind == Ending::Exited
                                ? trim(probe.output)
                                : probe.ending.fault("The GPU probe", PROBE_LIMITS).sentence()});
    }
    return read_gpu(probe.output);
}

Gpu read_gpu(const std::string& printed) {
    std::map<std::string, std::string> facts;
    for (const std::string& line : split_lines(printed)) {
        facts[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    if (facts.count("l2_bytes") == 0) {
        throw MachineFault({Cause::BrokenTools, "", "the GPU probe printed nothing"});
    }
    if (facts["exclusive"] == "1" || memory_is_tight()) make_workers_take_turns();
    const auto number = [&](const char* key) { return parse_number(facts[key]).value_or(0); };
    const auto whole = [&](const char* key) { return static_cast<int>(number(key)); };
    return {facts["name"],
            facts["bus_id"],
            std::stod(facts["copy_gb_per_s"]),
            std::stod(facts["l2_bytes"]),
            facts["architecture"],
            whole("sms"),
            {number("ghz"), number("gb_per_s"), whole("capability"), whole("float_over_double"),
             whole("warps"), whole("blocks"), whole("shared_bytes")}};
}

bool others_hold(const Gpu& gpu) {
    return !ask_driver(gpu, "--query-compute-apps=pid").empty();
}

void refuse_if_busy(const Gpu& gpu) {
    // The driver averages over up to a second, which must hold none of our own work.
    constexpr double BUSY_PERCENT = 10;
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    if (parse_number(ask_driver(gpu, "--query-gpu=utilization.gpu")).value_or(0) >= BUSY_PERCENT) {
        throw MachineFault({Cause::GpuBusy, "", where_a_gpu_is("make grade")});
    }
}
