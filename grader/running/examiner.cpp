#include "grader/running/examiner.hpp"

#include <algorithm>

#include "grader/running/sanitizers.hpp"

Comparison compare_outputs(const ExerciseRubric& rubric, const Job& job, const Arrays& expected,
                           const Arrays& actual) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
        Difference difference = rubric.exercise->compare(job, i, expected[i], actual[i], rubric.tolerance);
        if (!difference.acceptable) return {i, std::move(difference)};
    }
    return {};
}

Fault Trial::fault() const {
    if (reply.fault) return reply.fault;
    if (reply.summary.input_changed != 0) return {Cause::InputChanged};
    if (difference().acceptable) return {};
    return {Cause::WrongResult, "", format("%zu of %zu", difference().count, expected().shape.samples())};
}

Case Examiner::fresh(Case input) {
    constexpr std::uint64_t SHORT_ENOUGH_TO_TYPE = 1000000000;
    input.seed = random_.next() % SHORT_ENOUGH_TO_TYPE;
    return input;
}

Reply Examiner::call(const Job& job, const CallOptions& options) {
    Reply reply = worker->call(job, options);
    if (!on_gpu && !options.suppress_launches) {
        const auto is_unwritten = [](const Finding& finding) { return finding.kind == Finding::Unwritten; };
        if (std::any_of(reply.findings.begin(), reply.findings.end(), is_unwritten)) {
            jobs_with_unwritten_reads.push_back(job);
        }
        findings.add(reply.findings);
        findings.add(read_sanitizer_reports(reply.printed));
    }
    return reply;
}

Trial Examiner::run(const Case& input, const CallOptions& options) {
    return run(input, exercise.make_job(input), options);
}

Trial Examiner::run(const Case& input, Job job, const CallOptions& options) {
    Trial trial{input, std::move(job), {}, {}, {}};
    trial.reply = call(trial.job, options);
    trial.solution = exercise.solve(trial.job);
    trial.comparison = compare_outputs(rubric, trial.job, trial.solution, trial.reply.outputs);
    return trial;
}
