// check = speed: the ratio to the baseline, on the same card in the same run.
#include <algorithm>
#include <cmath>

#include "grader/checks/checks.hpp"

namespace {

constexpr double CALL_SLACK_MS = 100;

SpeedEvidence gather(const Session& session, const Contest& contest) {
    return {contest.ratio(),
            contest.spread(),
            contest.median_of(&Contest::Pair::student, &Times::kernel_ms),
            session.setting.gpu().floor_ms(contest.last_job),
            contest.median_of(&Contest::Pair::student, &Times::call_ms),
            contest.median_of(&Contest::Pair::baseline, &Times::call_ms)};
}

// The serial code is too slow for the timed size, so it does a smaller one, and its time is scaled.
double serial_ms(const Exercise& exercise, const Case& workload) {
    constexpr double SHARE = 1.0 / 256;
    const Case small = exercise.shrunk_to(workload, exercise.cost(workload) * SHARE);
    const Job job = exercise.make_job(small);
    const Stopwatch stopwatch;
    exercise.solve(job);
    return stopwatch.elapsed_ms() * exercise.cost(workload) / exercise.cost(small);
}

}  // namespace

Mark failed_contest(Session& session, const Criterion& criterion, const Contest& contest) {
    const Criterion& correct = session.rubric.criteria[0];
    if (contest.result_was_wrong &&
        (correct.patterns.empty() || is_listed(correct.patterns, criterion.workload.pattern))) {
        session.disqualification = contest.problem;
    }
    return Mark::failed(contest.problem);
}

bool is_too_close_to_call(const SpeedEvidence& evidence, double threshold) {
    constexpr double SPREADS = 3, ALWAYS_CLOSE = 0.05;
    return std::abs(evidence.ratio / threshold - 1) < std::max(SPREADS * evidence.spread, ALWAYS_CLOSE);
}

Mark judge_speed(const SpeedEvidence& evidence, const Criterion& criterion, double call_factor,
                 Lines& flags) {
    Mark mark = Mark::failed(format("kernels have %.2fx the baseline's speed (+-%.1f%%); needs %.3gx",
                                    evidence.ratio, 100 * evidence.spread, criterion.threshold));
    if (evidence.kernel_ms < evidence.floor_ms / 2) {
        const std::string flag =
            format("%s: %.4f ms is under half of the %.4f ms that this card needs just to copy the data.",
                   criterion.id.c_str(), evidence.kernel_ms, evidence.floor_ms);
        flags.push_back(flag);
        return Mark::failed("no speed points: the time is too short to be true", {{"impossible time", flag}});
    }
    if (evidence.call_ms > call_factor * evidence.baseline_call_ms + CALL_SLACK_MS) {
        if (evidence.ratio < criterion.threshold) return mark;
        return Mark::failed(
            format("no speed points: the whole call takes %.0f ms, and the baseline's %.0f ms",
                   evidence.call_ms, evidence.baseline_call_ms),
            {{"slow host code", "The kernels are fast, but the time has moved to the CPU."}});
    }
    if (evidence.ratio >= criterion.threshold) mark.status = Status::Passed;
    mark.ratio = evidence.ratio;
    mark.spread = evidence.spread;
    mark.ms = evidence.kernel_ms;
    return mark;
}

Mark check_speed(Session& session, const Criterion& criterion) {
    const Rubric& rubric = session.setting.rubric;
    Contest& contest = session.contest(criterion.workload);
    contest.run_until(rubric.pairs);
    if (contest.problem.empty() && is_too_close_to_call(gather(session, contest), criterion.threshold)) {
        contest.run_until(rubric.most_pairs);
    }
    if (!contest.problem.empty()) return failed_contest(session, criterion, contest);
    if (contest.trace_was_incomplete) {
        session.result.flags.push_back(criterion.id + ": more kernels were launched than were traced.");
        return Mark::failed("no speed points: some of the launches could not be traced");
    }

    const SpeedEvidence evidence = gather(session, contest);
    Mark mark = judge_speed(evidence, criterion, rubric.call_factor, session.result.flags);
    const double l2_bytes = session.setting.gpu().l2_bytes;
    if (criterion.serial_threshold == 0 &&
        static_cast<double>(contest.last_job.input_bytes() + contest.last_job.output_bytes()) < l2_bytes) {
        session.result.flags.push_back(
            criterion.id + ": the workload fits in this card's L2 cache. Enlarge it in the rubric.");
    }
    if (mark.status != Status::Passed) return mark;

    const Activity* kernel = contest.last_reply.longest_kernel();
    if (!criterion.kernel.empty() && kernel != nullptr && plain_kernel_name(*kernel) != criterion.kernel) {
        return Mark::failed(
            "fast enough, but the kernel is called " + plain_kernel_name(*kernel),
            {{"kernel name", "The task asks for a kernel named " + criterion.kernel + ". Rename it."}});
    }
    if (criterion.serial_threshold > 0) {
        const double ratio = serial_ms(session.exercise, criterion.workload) / evidence.call_ms;
        mark.summary += format(". The whole call has %.0fx the serial speed; needs %gx", ratio,
                               criterion.serial_threshold);
        if (ratio < criterion.serial_threshold) mark.status = Status::Failed;
    }
    return mark;
}
