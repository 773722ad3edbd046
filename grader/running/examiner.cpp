#include "grader/running/examiner.hpp"

#include <algorithm>

#include "grader/process/allowance.hpp"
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
    input.seed =
        fixed_ ? fixed_->next() % Case::FIRST_DRAWN_SEED
               : Case::FIRST_DRAWN_SEED + random_.next() % (SHORT_ENOUGH_TO_TYPE - Case::FIRST_DRAWN_SEED);
    return input;
}

Reply Examiner::call(const Job& job, const CallOptions& options, const std::string& input) {
    Reply reply = deadline.call(*worker, job, options);
    if (!on_gpu && !options.suppress_launches) {
        if (reply.find(Finding::Unwritten) != nullptr) jobs_with_unwritten_reads.push_back(job);
        const Findings before = findings;
        findings.add(reply.findings, input);
        findings.add(read_sanitizer_reports(reply.printed), input);
        const Finding* stale = reply.find(Finding::StaleRead);
        if (stale != nullptr && findings.has_sure_faults() && !before.has_sure_faults() &&
            is_clean_in_order(job, options)) {
            findings = before;  // the old value became an index
            findings.confirm(*stale);
        }
    }
    return reply;
}

// In its first order of threads the emulator shows no old values.
bool Examiner::is_clean_in_order(const Job& job, CallOptions options) {
    options.thread_order = 0;
    worker->reset();  // a process reports each faulty line only once
    const Reply reply = deadline.call(*worker, job, options);
    Findings found;
    found.add(reply.findings);
    return reply.returned() && !found.has_sure_faults();
}

void Examiner::solve_ahead(const std::vector<Case>& cases) {
    constexpr double SLOW_COST = 3e6;
    for (const Case& input : cases) {
        if (exercise.cost(input) < SLOW_COST) continue;
        solutions_[exercise.id(input)] =
            std::async(side_by_side(), [&of = exercise, input] { return of.solve(of.make_job(input)); });
    }
}

Trial Examiner::run(const Case& input, const CallOptions& options) {
    deadline.check();
    const auto solved = solutions_.extract(exercise.id(input));
    if (!solved) return run(input, exercise.make_job(input), options);
    return try_out({input, exercise.make_job(input), solved.mapped().get(), {}, {}, options});
}

Trial Examiner::run(const Case& input, Job job, const CallOptions& options) {
    Arrays solution = exercise.solve(job);
    return try_out({input, std::move(job), std::move(solution), {}, {}, options});
}

// In its first order of threads the emulator does what most GPUs do, and in the others what CUDA also allows.
void Examiner::weigh_clues(const Trial& failure) {
    CallOptions other = failure.options;
    other.thread_order = other.thread_order == 0 ? 1 : 0;
    // If the first block waits for a later one too, then the emulator is at its limit.
    if (failure.reply.find(Finding::Endless) != nullptr && other.thread_order == 0) call(failure.job, other);

    const Finding* clue = failure.reply.find(Finding::StaleRead);
    if (clue == nullptr) clue = failure.reply.find(Finding::Fragments);
    if (clue == nullptr || findings.has_faults() || !failure.reply.returned()) return;
    const Reply reply = call(failure.job, other);
    if (!reply.returned() || findings.has_faults()) return;
    const Arrays& reference = clue->kind == Finding::StaleRead ? failure.solution : failure.reply.outputs;
    const bool is_alike = std::equal(reference.begin(), reference.end(), reply.outputs.begin(),
                                     [](const Array& a, const Array& b) { return a.bytes == b.bytes; });
    if (is_alike == (clue->kind == Finding::StaleRead)) findings.confirm(*clue);
}

Trial Examiner::try_out(Trial trial) {
    history.push_back(trial.input);
    const std::string input = trial.input.parameters.empty() ? "" : exercise.describe(trial.input);
    for (int tried = 1;; ++tried) {
        trial.reply = call(trial.job, trial.options, input);
        trial.comparison = compare_outputs(rubric, trial.job, trial.solution, trial.reply.outputs);
        if (!trial.passed() && !on_gpu) weigh_clues(trial);
        if (tried == THREAD_ORDERS || !trial.passed() || trial.reply.find(Finding::StreamOrder) == nullptr) {
            return trial;
        }
        trial.options.thread_order = (trial.options.thread_order + 1) % THREAD_ORDERS;
    }
}
