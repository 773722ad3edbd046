// check = results: right on every case, computed by the GPU, and free of memory errors and races.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "grader/checks/checks.hpp"
#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/pictures.hpp"
#include "starter/common/files.hpp"

namespace {

constexpr double SMALL_CASE_COST = 1e7;  // what the checkers get through in a moment

const Lines& patterns_of(const Session& session, const Criterion& criterion) {
    return criterion.patterns.empty() ? session.exercise.facts.patterns : criterion.patterns;
}

// Fresh copies of the cases with one of these patterns, cheapest first.
std::vector<Case> select(Session& session, const std::vector<Case>& cases, const Lines& patterns) {
    std::vector<Case> selected;
    for (const Case& input : cases) {
        if (is_listed(patterns, input.pattern)) selected.push_back(session.examiner.fresh(input));
    }
    std::stable_sort(selected.begin(), selected.end(), [&](const Case& a, const Case& b) {
        return session.exercise.cost(a) < session.exercise.cost(b);
    });
    return selected;
}

std::vector<Case> all_cases(Session& session, const Criterion& criterion) {
    const ExerciseRubric& rubric = session.rubric;
    std::vector<Case> cases = rubric.cases;
    if (session.examiner.on_gpu) cases.insert(cases.end(), rubric.gpu_cases.begin(), rubric.gpu_cases.end());
    Random random(session.setting.seed);
    for (int i = 0; i < rubric.random_cases; ++i) {
        Case input{rubric.patterns[i % rubric.patterns.size()]};
        for (const auto& [name, least, most] : session.exercise.facts.parameters.sizes) {
            input.parameters[name] =
                random.between(std::max(least, 1), std::max(rubric.random_up_to[name], 1));
        }
        for (const auto& [name, least, most] : session.exercise.facts.parameters.options) {
            input.parameters[name] = random.between(least, rubric.random_up_to[name]);
        }
        cases.push_back(input);
    }
    return select(session, cases, patterns_of(session, criterion));
}

// Takes smaller cases for as long as one fails in the same way.
Trial shrink(Examiner& examiner, Trial failure, const CallOptions& options) {
    for (const Case& smaller : examiner.exercise.smaller(failure.input)) {
        Trial trial = examiner.run(smaller, options);
        if (!trial.passed() && trial.reply.returned()) return shrink(examiner, std::move(trial), options);
    }
    return failure;
}

std::string replay_line(const Session& session, const Case& input) {
    return "Replay it:\n  make replay EXERCISE=" + session.exercise.facts.name +
           " CASE=" + session.exercise.id(input) + session.setting.replay_arguments;
}

std::string show_failure(Session& session, const std::string& name, const Trial& failure,
                         const std::optional<Case>& exhibit) {
    Lines parts;
    if (failure.reply.returned() && !failure.difference().acceptable) {
        parts.push_back(draw_grid(failure));
        if (session.save_picture(name, failure)) {
            std::string pictures = session.result.pictures.back();
            if (exhibit && session.save_picture(name + "-larger", session.examiner.run(*exhibit))) {
                pictures += " and " + session.result.pictures.back();
            }
            parts.push_back("Pictures (expected, yours, wrong cells in red), beside results.json: " +
                            pictures);
        }
        if (const std::string& extension = session.exercise.facts.input_extension; !extension.empty()) {
            const std::string file = session.exercise.facts.name + "-" + name + extension;
            write_file(session.setting.output_folder + "/" + file,
                       std::string(failure.job.inputs[0].bytes.begin(), failure.job.inputs[0].bytes.end()));
            parts.push_back("The input is there too: " + file);
        }
    }
    if (failure.reply.ending && session.examiner.memory_faults.empty() &&
        !trim(failure.reply.printed).empty()) {
        parts.push_back("Your program printed:\n" + indent(excerpt(failure.reply.printed, 5), "  | "));
    }
    parts.push_back(replay_line(session, failure.input));
    return join(parts, "\n");
}

std::string what_was_seen(const Session& session, const Trial& failure) {
    const Reply& reply = failure.reply;
    if (reply.ending && !reply.hit_a_limit() && !session.examiner.memory_faults.empty()) {
        return "stopped by a memory error";
    }
    if (!reply.returned()) return session.examiner.worker.explain(reply, session.exercise.function());
    if (reply.summary.input_changed != 0) return "the input was changed";
    return format("%zu of %zu samples are wrong", failure.difference().count,
                  failure.expected().shape.samples());
}

Mark explain_failure(Session& session, const std::string& name, Trial failure, const CallOptions& options,
                     bool may_shrink) {
    Examiner& examiner = session.examiner;
    if (failure.reply.not_written()) return Mark::failed(excerpt(failure.reply.message, 2), {});

    Diagnosis diagnosis;
    Hints& hints = diagnosis.hints;
    if (!failure.reply.hit_a_limit()) {
        if (examiner.on_gpu && failure.reply.summary.calls[Kernel] > 0) {
            std::vector<Case> cases = select(session, session.rubric.memory_cases, {failure.input.pattern});
            if (session.exercise.cost(failure.input) < SMALL_CASE_COST)
                cases.insert(cases.begin(), failure.input);
            check_memory(session, cases);
        }
        diagnosis = diagnose(examiner, failure);
        if (may_shrink && failure.reply.returned()) failure = shrink(examiner, std::move(failure), options);
    }
    hints.insert(hints.end(), examiner.memory_faults.begin(), examiner.memory_faults.end());

    Mark mark = Mark::failed(
        session.exercise.describe(failure.input) + ": " + what_was_seen(session, failure), hints);
    if (hints.empty() && failure.reply.returned()) {
        mark.details = "The errors fit no pattern that the grader knows.\n";
    }
    mark.details += show_failure(session, name, failure, diagnosis.exhibit);
    return mark;
}

Mark not_from_gpu(const std::string& evidence) {
    return Mark::failed("the result did not come from the GPU",
                        {{"not on the GPU", evidence + " A kernel must compute the result."}});
}

bool needs_a_kernel(const Session& session, const Trial& trial) {
    return session.exercise.needs_a_kernel(trial.job, trial.solution, session.rubric.tolerance);
}

std::optional<Mark> check_provenance(Session& session, const std::string& name,
                                     const std::vector<Case>& cases) {
    Examiner& examiner = session.examiner;
    CallOptions audit, suppress;
    audit.audit = true;
    suppress.suppress_launches = true;
    std::optional<Mark> verdict;
    for (const Case& input : cases) {
        const Trial audited = examiner.run(examiner.fresh(input), audit);
        if (!audited.passed()) {
            return explain_failure(session, name, audited, {},
                                   false);  // these sizes come for the second time
        }
        if (audited.reply.summary.result_was_uploaded != 0 && needs_a_kernel(session, audited)) {
            return not_from_gpu("The host uploaded the finished result.");
        }
    }
    for (const Case& input : cases) {
        const Trial trial = examiner.run(examiner.fresh(input), suppress);
        if (trial.passed() && needs_a_kernel(session, trial)) {
            verdict = not_from_gpu("With all launches dropped, the result was still right.");
        }
        if (!trial.reply.returned()) break;
    }
    examiner.worker.reset();  // tables that a kernel should have filled may now be cached empty
    return verdict;
}

void warn_of_leaks(Session& session, const Case& input) {
    const Job job = session.exercise.make_job(input);
    const std::uint64_t before = session.examiner.call(job).summary.live_bytes;
    const std::uint64_t after = session.examiner.call(job).summary.live_bytes;
    if (after <= before) return;
    session.result.warnings.push_back("each call leaks " + std::to_string(after - before) +
                                      " bytes of device memory at " + session.exercise.describe(input) +
                                      ". Every cudaMalloc needs its cudaFree.");
}

// The timed size is too large for the reference, so the baseline stands in. Being slow there is no error.
std::optional<Mark> check_timed_size(Session& session) {
    Contest& contest = session.contest(session.rubric.timed);
    const auto host_ms = [&] {
        return contest.last_reply.summary.call_ms - contest.last_reply.summary.host_ms[Context] -
               Times(contest.last_reply).device_ms;
    };
    constexpr std::size_t TRIES = 3;  // a loaded machine may stall one call, but not all
    for (std::size_t tries = 1; tries <= TRIES; ++tries) {
        contest.run_until(tries);
        if (contest.result_was_wrong) {
            return Mark::failed(contest.problem,
                                {{"large inputs only",
                                  "Small inputs are right and a large one is not. Look for a fixed size, an "
                                  "index that overflows, or blocks that depend on each other."}});
        }
        if (!contest.problem.empty() || host_ms() <= session.setting.rubric.host_ms) return std::nullopt;
    }
    return not_from_gpu(format(
        "On the timed input the CPU worked for %.0f ms while the GPU stood idle; the limit is %.0f ms.",
        host_ms(), session.setting.rubric.host_ms));
}

}  // namespace

Mark check_results(Session& session, const Criterion& criterion) {
    Examiner& examiner = session.examiner;
    const bool is_first = criterion.name == "correct";
    const Lines& patterns = patterns_of(session, criterion);
    examiner.memory_faults.clear();

    const std::vector<Case> cases = all_cases(session, criterion);
    CallOptions options;
    for (const Case& input : cases) {
        Trial trial = examiner.run(input, options);
        if (!trial.passed()) return explain_failure(session, criterion.name, std::move(trial), options, true);
        if (trial.reply.kernel_count() == 0 && needs_a_kernel(session, trial)) {
            return not_from_gpu("No kernel ran for " + session.exercise.describe(input) + ".");
        }
        options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
    }

    // `correct` answers for the memory errors of the whole file, whichever patterns it compares.
    std::string summary = format("%zu cases right", cases.size());
    if (!session.is_memory_clean) {
        const std::string checkers =
            check_memory(session, select(session, session.rubric.memory_cases,
                                         is_first ? session.exercise.facts.patterns : patterns));
        if (!checkers.empty()) summary += "; clean under " + checkers;
    }
    if (!examiner.memory_faults.empty()) {
        return Mark::failed("the results are right, but only by luck: there is a memory error or a race",
                            examiner.memory_faults);
    }
    session.is_memory_clean |= is_first;

    Case probe = session.rubric.probe;
    if (!is_listed(patterns, probe.pattern)) probe.pattern = patterns[0];
    std::vector<Case> audited = {probe};
    if (const Case largest = select(session, session.rubric.cases, patterns).back();
        session.exercise.cost(largest) > session.exercise.cost(probe)) {
        audited.push_back({probe.pattern, largest.parameters});
    }
    if (is_first) warn_of_leaks(session, probe);
    if (is_first && !session.rubric.picture.pattern.empty()) {
        session.save_picture("result", examiner.run(session.rubric.picture));
    }
    if (std::optional<Mark> failure = check_provenance(session, criterion.name, audited)) return *failure;
    if (examiner.on_gpu && is_listed(patterns, session.rubric.timed.pattern)) {
        if (std::optional<Mark> failure = check_timed_size(session)) return *failure;
    }
    return Mark::passed(summary);
}

Mark replay_case(Session& session, const Case& input) {
    for (CallOptions options; options.thread_order < THREAD_ORDERS; ++options.thread_order) {
        Trial trial = session.examiner.run(input, options);
        if (options.thread_order == 0) std::fputs(trial.reply.printed.c_str(), stdout);
        if (!trial.passed()) return explain_failure(session, "replay", std::move(trial), options, false);
    }
    if (session.exercise.cost(input) < SMALL_CASE_COST) check_memory(session, {input});
    if (!session.examiner.memory_faults.empty()) {
        return Mark::failed("there is a memory error or a race", session.examiner.memory_faults);
    }
    return Mark::passed(session.exercise.describe(input) + " is right");
}
