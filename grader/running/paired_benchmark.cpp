#include "grader/running/paired_benchmark.hpp"

#include <algorithm>

#include "grader/process/allowance.hpp"

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

constexpr double SHORTEST_MS = 1e-6;  // so that a ratio stays finite

Times::Times(const Reply& reply)
    : kernel_ms(std::max(reply.kernel_ms(), SHORTEST_MS)),
      device_ms(reply.busy_ms({Upload, Kernel, Download, DeviceCopy, Fill})),
      overlap_ms(std::max(reply.busy_ms({Upload}) + kernel_ms + reply.busy_ms({Download}) - device_ms, 0.0)),
      call_ms(reply.summary.call_ms) {}

// With one context at a time, each call starts a new process, so warm it up first.
void PairedBenchmark::warm_up(Worker& worker) const {
    if (!workers_take_turns()) return;
    Case small = last_case;
    for (const Parameter& size : examiner_.exercise.facts.parameters.sizes) {
        small.parameters[size.name] = examiner_.rubric.probe[size.name];
    }
    worker.call(examiner_.exercise.make_job(small));
}

PairedBenchmark::Input PairedBenchmark::make_input() {
    Case input = examiner_.fresh(workload_);
    return {input, examiner_.exercise.make_job(input)};
}

void PairedBenchmark::look_ahead() {
    if (next_.valid() || side_by_side() != std::launch::async) return;
    next_ = std::async(std::launch::async, [this] { return make_input(); });
}

// Returns the baseline's reply. Moving the data takes far longer than the calls, so where there is room both
// do that at once. Nothing else runs while either is measured.
Reply PairedBenchmark::call_both(bool more_will_follow) {
    CallOptions options;
    options.poison = false;
    Worker& student = *examiner_.worker;
    if (side_by_side() != std::launch::async) {
        warm_up(baseline_);
        Reply baseline = baseline_.call(last_job, options);
        warm_up(student);
        last_reply = student.call(last_job, options);
        return baseline;
    }
    std::future<void> loaded = std::async(std::launch::async, [&] { baseline_.load(last_job, options); });
    student.load(last_job, options);
    loaded.get();
    baseline_.run();
    student.run();
    if (more_will_follow) look_ahead();
    std::future<Reply> baseline = std::async(std::launch::async, [&] { return baseline_.collect(last_job); });
    last_reply = student.collect(last_job);
    return baseline.get();
}

void PairedBenchmark::run_until(std::size_t pair_count) {
    while (pairs.size() < pair_count && !fault && !obstacle) {
        last_job = {};  // so that a small job never has the old and the new in memory together
        last_reply = {};
        std::tie(last_case, last_job) = next_.valid() ? next_.get() : make_input();
        const Reply baseline = call_both(pairs.size() + 1 < pair_count);
        if (contains(baseline.fault.detail, "cudaErrorNoKernelImageForDevice")) {
            obstacle = {Cause::NoGpu, "",
                        "the pack's baseline has no code for this GPU, which is newer than the toolkit that "
                        "made the pack"};
            return;
        }
        if (!baseline.returned()) throw MachineFault({Cause::CannotRun, "", baseline.fault.sentence()});
        const Reply& student = last_reply;
        const Difference difference =
            compare_outputs(examiner_.rubric, last_job, baseline.outputs, student.outputs).difference;
        fault = student.fault;
        if (!fault && student.summary.input_changed != 0) fault = {Cause::InputChanged};
        if (!fault && !difference.acceptable) {
            fault = {Cause::WrongResult, "", std::to_string(difference.count)};
        }
        if (fault) return;
        last_reply.outputs.clear();

        obstacle = baseline.trace_fault() ? baseline.trace_fault() : student.trace_fault();
        if (obstacle) return;
        trace_was_incomplete |=
            student.summary.trace_incomplete != 0 ||
            student.kernel_count() < static_cast<std::size_t>(student.summary.calls[Kernel]);
        pairs.push_back({Times(student), Times(baseline)});
    }
}

void PairedBenchmark::time_until(std::size_t pair_count) {
    run_until(pair_count);
    if (obstacle) throw Unmeasurable(obstacle);
}

double PairedBenchmark::median_of(Times Pair::* side, double Times::* time) const {
    std::vector<double> values;
    values.reserve(pairs.size());
    for (const Pair& pair : pairs) values.push_back(pair.*side.*time);
    return median(values);
}

std::vector<double> PairedBenchmark::ratios() const {
    std::vector<double> values;
    values.reserve(pairs.size());
    for (const Pair& pair : pairs) values.push_back(pair.baseline.kernel_ms / pair.student.kernel_ms);
    std::sort(values.begin(), values.end());
    return values;
}

double PairedBenchmark::ratio() const {
    return median(ratios());
}

double PairedBenchmark::spread() const {
    const std::vector<double> sorted = ratios();
    const std::size_t dropped = sorted.size() > 3 ? 1 : 0;
    return (sorted[sorted.size() - 1 - dropped] - sorted[dropped]) / 2 / median(sorted);
}
