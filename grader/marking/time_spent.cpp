#include "grader/marking/time_spent.hpp"

namespace {

constexpr std::size_t MOST_KERNELS = 6;

Lines describe_kernels(const Reply& reply) {
    struct Total {
        const Activity* first;
        int launches;
        double ms;
    };
    std::map<std::string, Total> totals;
    for (const Activity& activity : reply.activities) {
        if (activity.step != Kernel) continue;
        Total& total = totals.try_emplace(activity.name, Total{&activity, 0, 0}).first->second;
        ++total.launches;
        total.ms += static_cast<double>(activity.end_ns - activity.start_ns) * 1e-6;
    }
    Lines lines;
    for (const auto& [name, total] : totals) {
        if (lines.size() == MOST_KERNELS) break;
        const Activity& kernel = *total.first;
        lines.push_back(format(
            "  kernel      %9.3f ms  %s: %d launch%s, blocks of %ux%ux%u, %d registers, %lu bytes shared",
            total.ms, plain_kernel_name(kernel).c_str(), total.launches, total.launches == 1 ? "" : "es",
            kernel.block[0], kernel.block[1], kernel.block[2], kernel.registers, kernel.bytes));
    }
    return lines;
}

}  // namespace

std::string describe_time_spent(Session& session, const ExerciseResult& result) {
    PairedBenchmark& benchmark = session.benchmark(session.rubric.timed);
    benchmark.run_until(1);
    const Reply& reply = benchmark.last_reply;
    if (benchmark.pairs.empty() || benchmark.obstacle || !reply.returned() || reply.kernel_count() == 0) {
        return "";
    }

    Lines lines = {"Where the time went, at " + session.exercise.describe(session.rubric.timed) + ":",
                   format("  start-up    %9.3f ms  once a process", session.context_ms()),
                   format("  allocation  %9.3f ms  %d calls", reply.summary.host_ms[Allocation],
                          reply.summary.calls[Allocation])};
    const auto add_transfer = [&](Step step) {
        const double ms = reply.busy_ms({step});
        const double megabytes = static_cast<double>(reply.bytes_moved(step)) * 1e-6;
        if (ms > 0) {
            lines.push_back(format("  %-11s %9.3f ms  %.1f MB at %.1f GB/s", STEP_NAMES[step], ms, megabytes,
                                   megabytes / ms));
        }
    };
    for (const Step step : {Upload, Fill, DeviceCopy}) add_transfer(step);
    for (const std::string& line : describe_kernels(reply)) lines.push_back(line);
    add_transfer(Download);

    const double floor_ms = session.setting.measured_gpu().floor_ms(benchmark.last_job);
    lines.push_back(
        format("Copying this data within the GPU takes %.3f ms. Your kernels take %.1f times that.", floor_ms,
               reply.kernel_ms() / floor_ms));
    for (const auto& [criterion, mark] : result.marks) {
        if (mark.status != Status::Failed || !mark.speed) continue;
        const auto [ratio, spread, ms, threshold] = *mark.speed;
        if (ratio >= threshold) continue;
        lines.push_back(format("The next level, %s, needs %.3f ms where you take %.3f ms: %.2f times faster.",
                               criterion->name.c_str(), ms * ratio / threshold, ms, threshold / ratio));
        break;
    }
    return join(lines, "\n");
}
