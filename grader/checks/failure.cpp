#include "grader/checks/failure.hpp"

#include <algorithm>
#include <cstdio>

#include "grader/checks/memory.hpp"
#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/pictures.hpp"
#include "starter/common/files.hpp"

namespace {

constexpr double SMALL_CASE_COST = 1e7;  // what the checkers get through in a moment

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

Lines show_wrong_result(const Session& session, const std::string& name, const Trial& failure,
                        const Lines& pictures) {
    Lines parts = {draw_grid(failure)};
    if (!pictures.empty()) {
        parts.push_back("Pictures (expected, yours, wrong cells in red), beside results.json: " +
                        join(pictures, " and "));
    }
    if (const std::string& extension = session.exercise.facts.input_extension; !extension.empty()) {
        const std::string file = session.exercise.facts.name + "-" + name + extension;
        const std::vector<unsigned char>& text = failure.job.inputs[0].bytes;
        write_file(session.setting.output_folder + "/" + file, std::string(text.begin(), text.end()));
        parts.push_back("The input is there too: " + file);
    }
    return parts;
}

Mark mark_of(const Examiner& examiner, const Trial& failure) {
    Mark mark = Mark::failed(failure.fault());
    mark.failing_case = failure.input;
    if (failure.reply.not_written()) return mark;
    if (failure.reply.worker_ended && !failure.reply.hit_a_limit() && examiner.findings.has_faults()) {
        mark.summary = "stopped by a memory error";
    }
    mark.summary = examiner.exercise.describe(failure.input) + ": " + mark.summary;
    return mark;
}

}  // namespace

std::vector<Case> select_cases(Examiner& examiner, const std::vector<Case>& cases, const Lines& patterns) {
    std::vector<Case> selected;
    for (const Case& input : cases) {
        if (is_listed(patterns, input.pattern)) selected.push_back(examiner.fresh(input));
    }
    std::stable_sort(selected.begin(), selected.end(), [&](const Case& a, const Case& b) {
        return examiner.exercise.cost(a) < examiner.exercise.cost(b);
    });
    return selected;
}

Verdict explain_failure(const Session& session, Examiner& examiner, const std::string& name, Trial failure,
                        const CallOptions& options, bool may_shrink) {
    if (failure.reply.not_written() || !session.setting.explains) return mark_of(examiner, failure);

    Remarks remarks;
    Diagnosis diagnosis;
    if (!failure.reply.hit_a_limit()) {
        std::vector<Case> cases =
            select_cases(examiner, session.rubric.memory_cases, {failure.input.pattern});
        if (session.exercise.cost(failure.input) < SMALL_CASE_COST) {
            cases.insert(cases.begin(), failure.input);
        }
        if (examiner.on_gpu && failure.reply.summary.calls[Kernel] > 0) {
            remarks.warnings = check_memory(session, examiner, cases).warnings;
        }

        // Further cases may show the first read of unwritten memory, which must not take the blame unweighed.
        const bool was_weighed = examiner.findings.has(Finding::Unwritten);
        cases.push_back(failure.input);
        weigh_unwritten_reads(session, examiner, cases);
        diagnosis = diagnose(examiner, failure);
        if (!was_weighed) weigh_unwritten_reads(session, examiner, cases);
        if (may_shrink && failure.reply.returned()) failure = shrink(examiner, std::move(failure), options);
    }

    Mark mark = mark_of(examiner, failure);
    mark.hints = diagnosis.hints;
    for (const Hint& fault : examiner.findings.faults()) mark.hints.push_back(fault);

    Lines parts;
    if (mark.hints.empty() && failure.reply.returned()) {
        parts.emplace_back("The errors fit no pattern that the grader knows.");
    }
    if (failure.reply.returned() && !failure.difference().acceptable) {
        remarks.pictures = session.save_picture(name, failure);
        if (diagnosis.exhibit) {
            remarks.pictures =
                remarks.pictures + session.save_picture(name + "-larger", examiner.run(*diagnosis.exhibit));
        }
        parts = parts + show_wrong_result(session, name, failure, remarks.pictures);
    }
    if (failure.reply.worker_ended && !examiner.findings.has_faults() &&
        !trim(failure.reply.printed).empty()) {
        parts.push_back("Your program printed:\n" + indent(excerpt(failure.reply.printed, 5), "  | "));
    }
    parts.push_back(replay_line(session, failure.input));
    mark.details = join(parts, "\n");
    remarks.warnings = remarks.warnings + examiner.findings.warnings();
    return {mark, remarks};
}

Verdict failed_contest(const Session& session, const Contest& contest) {
    Verdict verdict = Mark::failed(contest.fault);
    verdict.mark.summary =
        "On the timed input, " + session.exercise.describe(contest.last_case) + ", " + verdict.mark.summary;
    verdict.mark.failing_case = contest.last_case;
    verdict.refutes_correct = contest.result_was_wrong();
    return verdict;
}

Verdict replay_case(const Session& session, const Case& input) {
    Examiner examiner = session.examiner("replay");
    for (CallOptions options; options.thread_order < THREAD_ORDERS; ++options.thread_order) {
        Trial trial = examiner.run(input, options);
        if (options.thread_order == 0) std::fputs(trial.reply.printed.c_str(), stdout);
        if (!trial.passed()) {
            return explain_failure(session, examiner, "replay", std::move(trial), options, false);
        }
    }
    Lines warnings;
    if (session.exercise.cost(input) < SMALL_CASE_COST) {
        warnings = check_memory(session, examiner, {input}).warnings;
    }
    weigh_unwritten_reads(session, examiner, {input});
    return {examiner.findings.has_faults()
                ? Mark::failed(Fault{Cause::MemoryError}, examiner.findings.faults())
                : Mark::passed(session.exercise.describe(input) + " is right"),
            {warnings + examiner.findings.warnings()}};
}
