#include "grader/marking/failure.hpp"

#include <algorithm>
#include <cstdio>

#include "grader/diagnosis/facts.hpp"
#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/pictures.hpp"
#include "grader/marking/memory.hpp"
#include "starter/common/files.hpp"

namespace {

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

// With all that the checkers and further cases show.
Diagnosis find_cause(const Session& session, Examiner& examiner, const Trial& failure, Remarks& remarks) {
    std::vector<Case> earlier = examiner.history;
    if (!earlier.empty()) earlier.pop_back();
    examiner.fix_inputs();
    std::vector<Case> cases = select_cases(examiner, session.rubric.memory_cases, {failure.input.pattern});
    constexpr std::size_t MOST_SANITIZED_SAMPLES =
        50000;  // a GPU's checker stops for each one that nothing wrote
    if (session.exercise.cost(failure.input) < SMALL_CASE_COST &&
        (!examiner.on_gpu || failure.job.output_samples() <= MOST_SANITIZED_SAMPLES)) {
        cases.insert(cases.begin(), failure.input);
    }
    if (examiner.on_gpu && failure.reply.summary.calls[Kernel] > 0) {
        remarks.add({check_memory(session, examiner, cases).warnings});
    }
    const Trial probe = examiner.run(probe_case(examiner, failure.input.pattern), failure.options);
    check_own_arrays(session, examiner, cases);

    // Further cases may show the first read of unwritten memory, which must not take the blame unweighed.
    const bool was_weighed = examiner.findings.has(Finding::Unwritten);
    cases.push_back(failure.input);
    weigh_unwritten_reads(session, examiner, cases);
    Diagnosis diagnosis = diagnose(examiner, failure, probe, earlier);
    if (!was_weighed) weigh_unwritten_reads(session, examiner, cases);
    const Hints faults = diagnosis.explains_findings ? Hints{} : examiner.findings.faults();
    diagnosis.hints.insert(diagnosis.hints.begin(), faults.begin(), faults.end());
    return diagnosis;
}

// The emulator sees more than a GPU's tools do. It runs the cases that the GPU has run, as far as they are
// small.
Diagnosis ask_the_emulator_why(const Session& session, const Examiner& on_gpu, const Trial& failure) {
    Diagnosis diagnosis;
    session.use_emulator([&](const Session& emulated, Examiner& examiner) {
        std::vector<Case> cases;
        std::copy_if(on_gpu.history.begin(), on_gpu.history.end(), std::back_inserter(cases),
                     [&](const Case& input) { return session.exercise.cost(input) < SMALL_CASE_COST; });
        cases.insert(cases.end(), THREAD_ORDERS - 1,
                     session.exercise.shrunk_to(failure.input, SMALL_CASE_COST));
        CallOptions options;
        options.fresh = failure.options.fresh;
        for (const Case& input : cases) {
            const Trial trial = examiner.run(input, options);
            if (trial.reply.hit_a_limit()) break;
            if (!trial.passed()) {
                Remarks unsaid;
                diagnosis = find_cause(emulated, examiner, trial, unsaid);
                return;
            }
            options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
        }
        // What stops a GPU may leave the emulator's results right.
        weigh_unwritten_reads(emulated, examiner, {});
        diagnosis.hints = examiner.findings.faults();
    });
    return diagnosis;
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
    findings.unwritten_is_harmless = true;  // nothing shows that such a read is to blame
    return findings.faults();
}

Mark mark_of(const Examiner& examiner, const Trial& failure) {
    Mark mark = Mark::failed(failure.fault());
    mark.failing_case = failure.input;
    if (failure.reply.not_written()) return mark;
    if (failure.reply.worker_ended && !failure.reply.hit_a_limit() && examiner.findings.has_faults()) {
        mark.summary = "stopped by the fault that the hint names";
    }
    mark.summary = examiner.exercise.describe(failure.input) + ": " + mark.summary;
    return mark;
}

}  // namespace

std::string list_launches(const Reply& reply) {
    Lines shapes;
    for (const Finding& finding : reply.findings) {
        if (finding.kind == Finding::Launched) shapes.push_back(excerpt(finding.text, 1));
    }
    return "Launched: " + (shapes.empty() ? "nothing" : join(shapes, "; ")) + ".";
}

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
                        bool may_shrink) {
    if (failure.reply.not_written() || !session.explains) return mark_of(examiner, failure);

    Remarks remarks;
    Diagnosis diagnosis;
    if (!failure.reply.hit_a_limit()) {
        diagnosis = ask_the_emulator_why(session, examiner, failure);
        if (diagnosis.hints.empty()) diagnosis = find_cause(session, examiner, failure, remarks);
        if (may_shrink && failure.reply.returned() && !diagnosis.explains_findings) {
            const CallOptions options = failure.options;
            failure = shrink(examiner, std::move(failure), options);
        }
    } else {
        diagnosis.hints = examiner.on_gpu ? ask_why_it_hangs(session, failure) : examiner.findings.faults();
    }

    Mark mark = mark_of(examiner, failure);
    mark.hints = diagnosis.hints;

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
    parts.push_back(list_launches(failure.reply));
    parts.push_back(replay_line(session, failure.input));
    mark.details = join(parts, "\n");
    if (!diagnosis.explains_findings && !examiner.findings.has_faults()) {
        remarks.add({examiner.findings.warnings()});
    }
    return {mark, remarks};
}

Hint serial_result_is_used(const std::string& input) {
    return {
        "not on the GPU",
        "This file calls the serial code. With those calls taken out, the result for " + input +
            " is wrong. You may call it to check your result, but your kernels must compute all of that."};
}

Verdict failed_benchmark(const Session& session, const PairedBenchmark& benchmark) {
    Verdict verdict = Mark::failed(benchmark.fault);
    verdict.mark.summary =
        "On the timed input, " + session.exercise.describe(benchmark.last_case) + ", " + verdict.mark.summary;
    verdict.mark.failing_case = benchmark.last_case;
    verdict.mark.details = list_launches(benchmark.last_reply);
    if (const std::optional<Hint> hint = find_failed_call(benchmark.last_reply)) verdict.mark.hints = {*hint};
    if (session.calls_serial() && benchmark.fault.cause == Cause::WrongResult) {
        verdict.mark.hints.push_back(serial_result_is_used(session.exercise.describe(benchmark.last_case)));
    }
    verdict.refutes_correct = benchmark.result_was_wrong();
    return verdict;
}

Verdict replay_case(const Session& session, const Case& input) {
    Examiner examiner = session.examiner("replay");
    for (CallOptions options; options.thread_order < THREAD_ORDERS; ++options.thread_order) {
        Trial trial = examiner.run(input, options);
        if (options.thread_order == 0) std::fputs(trial.reply.printed.c_str(), stdout);
        if (!trial.passed()) {
            return explain_failure(session, examiner, "replay", std::move(trial), false);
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
