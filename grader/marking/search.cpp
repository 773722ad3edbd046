#include "grader/marking/search.hpp"

#include <utility>

#include "grader/diagnosis/general.hpp"
#include "grader/marking/failure.hpp"
#include "grader/marking/memory.hpp"

namespace {

constexpr double MOST = 0.75;  // of the time that is left, for a step that others follow
constexpr double QUICK_COST = 1e6;

// Each step leaves what it has found here, so that nothing is lost when the time is up.
struct Found {
    Diagnosis diagnosis{};
    Hints faults{};  // of the checkers
    Lines warnings{};
    bool was_reproduced = false;

    Hints hints() const {
        Hints all = diagnosis.explains_findings ? Hints{} : faults;
        all.insert(all.end(), diagnosis.hints.begin(), diagnosis.hints.end());
        return all;
    }
};

std::vector<Case> cases_for_checkers(Examiner& examiner, const Trial& failure) {
    constexpr std::size_t MOST_SANITIZED_SAMPLES =
        50000;  // a GPU's checker stops for each one that nothing wrote
    const std::vector<Case> cases =
        select_cases(examiner, examiner.rubric.memory_cases, {failure.input.pattern});
    const bool is_small = examiner.exercise.cost(failure.input) < SMALL_CASE_COST &&
                          (!examiner.on_gpu || failure.job.output_samples() <= MOST_SANITIZED_SAMPLES);
    return is_small ? std::vector{failure.input} + cases : cases;
}

void find_cause(const Session& session, Examiner& examiner, const Trial& failure, Found& found) {
    found.was_reproduced = true;
    std::vector<Case> earlier = examiner.history;
    if (!earlier.empty()) earlier.pop_back();
    examiner.fix_inputs();
    std::vector<Case> cases = cases_for_checkers(examiner, failure);
    found.faults = examiner.findings.sure_faults();
    if (examiner.on_gpu && failure.reply.summary.calls[Kernel] > 0) {
        const Deadline whole = std::exchange(examiner.deadline, examiner.deadline.share(MOST));
        try {
            found.warnings = check_memory(session, examiner, cases).warnings;
        } catch (const OutOfTime&) {
            found.warnings = {"compute-sanitizer had no time to look at this failure."};
        }
        examiner.deadline = whole;
        found.faults = examiner.findings.sure_faults();
    }
    const Trial probe = run_probe(examiner, failure);
    if (check_own_arrays(session, examiner, cases, failure.reply.worker_ended || probe.reply.worker_ended)) {
        // After that, any other case may do anything.
        found = {{}, examiner.findings.sure_faults(), {}, true};
        return;
    }

    // Further cases may show the first read of unwritten memory, which must not take the blame unweighed.
    const bool was_weighed = examiner.findings.has(Finding::Unwritten);
    if (cases.empty() || !(cases[0] == failure.input)) cases.push_back(failure.input);
    weigh_unwritten_reads(session, examiner, cases);
    found.faults = examiner.findings.faults();
    found.diagnosis = diagnose(examiner, failure, probe, earlier);
    if (!was_weighed) weigh_unwritten_reads(session, examiner, cases);
    found.faults = examiner.findings.faults();
    if (!found.faults.empty()) {
        const Hints sources = examiner.findings.undefined_behaviour();
        found.faults.insert(found.faults.begin(), sources.begin(), sources.end());
    } else if (!found.diagnosis.explains_findings) {
        found.warnings = found.warnings + examiner.findings.warnings();
    }
}

// The emulator sees more than a GPU's tools do. It gets the failure in each order of threads, then after
// earlier calls, and then the cases that are made for checkers.
void ask_the_emulator_why(const Session& session, const Examiner& on_gpu, const Trial& failure,
                          const Case& smallest, Found& found) {
    session.use_emulator([&](const Session& emulated, Examiner& examiner) {
        examiner.deadline = on_gpu.deadline;
        examiner.fix_inputs();
        const auto small = [&](const Case& input) {
            return session.exercise.cost(input) < SMALL_CASE_COST
                       ? input
                       : session.exercise.shrunk_to(input, QUICK_COST);
        };
        const std::vector<Case>& history = on_gpu.history;
        std::vector<Case> cases(THREAD_ORDERS, small(smallest));
        if (history.size() > 1) {
            cases = cases +
                    std::vector{small(history[0]), small(history[history.size() - 2]), small(failure.input)};
        }
        int calls = 0;
        CallOptions options;
        options.fresh = failure.options.fresh;
        for (const Case& input :
             cases + select_cases(examiner, session.rubric.memory_cases, {failure.input.pattern})) {
            if (++calls == THREAD_ORDERS + 1) {  // so that the earlier call is a process's first
                examiner.worker->reset();
                examiner.history.clear();
            }
            const Trial trial = examiner.run(input, options);
            if (trial.reply.hit_a_limit()) break;
            if (!trial.passed()) return find_cause(emulated, examiner, trial, found);
            found.faults = examiner.findings.sure_faults();
            options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
        }
        // What stops a GPU may leave the emulator's results right.
        weigh_unwritten_reads(emulated, examiner, {});
        found.faults = examiner.findings.faults();
    });
}

// Where a GPU only hangs, the emulator sees which threads wait for which. It may hang too, so it gets little
// time.
Hints ask_why_it_hangs(const Session& session, const Trial& failure) {
    constexpr double SECONDS = 2;
    Findings findings;
    session.use_emulator([&](const Session& /*emulated*/, Examiner& examiner) {
        const Job job = session.exercise.make_job(session.exercise.shrunk_to(failure.input, SMALL_CASE_COST));
        findings.add(examiner.worker->call(job, {}, SECONDS).findings);
    });
    return findings.sure_faults();
}

}  // namespace

SearchResult search_for_cause(const Session& session, Examiner& examiner, const Trial& failure,
                              bool may_shrink) {
    SearchResult result{{}, {failure}};
    if (failure.reply.hit_a_limit()) {
        result.hints = examiner.on_gpu ? ask_why_it_hangs(session, failure) : examiner.findings.faults();
        return result;
    }

    // Whatever ends a step, even a fault of the machine, the failure stands as it would without the search.
    const Deadline whole(session.hint_seconds_left);
    const auto attempt = [&](double share, const std::function<void()>& step) {
        examiner.deadline = whole.share(share);
        try {
            step();
        } catch (const std::exception& error) {
            result.cut_short = excerpt(error.what(), 1);
        }
    };
    Found found{read_the_call(session.exercise, failure), examiner.findings.sure_faults()};
    constexpr std::size_t MANY_SAMPLES = 10000;
    if (examiner.on_gpu && failure.reply.returned() && failure.job.output_samples() > MANY_SAMPLES &&
        session.exercise.cost(failure.input) < SMALL_CASE_COST) {
        // The GPU shrinks in a moment what may take the emulator many seconds, such as a long, thin matrix.
        const std::vector<Case> history = examiner.history;
        attempt(1 - MOST, [&] { shrink(examiner, result.boundary); });
        examiner.history = history;
    }
    attempt(MOST,
            [&] { ask_the_emulator_why(session, examiner, failure, result.boundary.wrong.input, found); });
    if (!found.was_reproduced && (found.faults.empty() || !examiner.on_gpu)) {
        attempt(MOST, [&] { find_cause(session, examiner, failure, found); });
    }
    result.hints = found.hints();
    result.warnings = found.warnings;

    constexpr double HALF = 0.5;  // with a hint in hand, the student has waited enough
    const bool has_hint = !result.hints.empty();
    if (failure.reply.returned() && !found.diagnosis.explains_findings && (may_shrink || !has_hint)) {
        attempt(has_hint ? HALF : 1, [&] {
            if (found.diagnosis.exhibit) result.exhibit = examiner.run(*found.diagnosis.exhibit);
            shrink(examiner, result.boundary);
            if (found.faults.empty()) find_boundary(examiner, result.boundary, /*is_thorough=*/!has_hint);
        });
        if (const std::optional<Hint> hint = read_boundary(session.exercise, result.boundary);
            hint && !has_hint) {
            result.hints = {*hint};
        }
    }
    examiner.deadline = {};
    examiner.worker->reset();  // later criteria find the same worker, however far the search came
    session.hint_seconds_left = whole.seconds_left();
    return result;
}
