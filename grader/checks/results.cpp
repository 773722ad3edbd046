// check = results: right on every case, computed by the GPU, and free of memory errors and races.
#include <algorithm>

#include "grader/checks/failure.hpp"
#include "grader/checks/memory.hpp"
#include "grader/checks/provenance.hpp"
#include "grader/rubric/cases.hpp"

namespace {

std::vector<Case> all_cases(const Session& session) {
    const ExerciseRubric& rubric = session.rubric;
    std::vector<Case> cases = rubric.cases;
    if (session.setting.card) cases.insert(cases.end(), rubric.gpu_cases.begin(), rubric.gpu_cases.end());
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
    return cases;
}

Lines warn_of_leaks(Examiner& examiner, const Case& input) {
    const Job job = examiner.exercise.make_job(input);
    const std::uint64_t before = examiner.call(job).summary.live_bytes;
    const std::uint64_t after = examiner.call(job).summary.live_bytes;
    if (after <= before) return {};
    return {"each call leaks " + std::to_string(after - before) + " bytes of device memory at " +
            examiner.exercise.describe(input) + ". Every cudaMalloc needs its cudaFree."};
}

class Results : public Check {
public:
    Results(const IniSection& section, const ExerciseRubric& rubric)
        : patterns_(rubric.exercise->facts.patterns) {
        const IniEntry* entry = section.optional("patterns");
        if (entry == nullptr) return;
        patterns_ = read_patterns(*entry, entry->value, *rubric.exercise);
        for (const std::string& pattern : patterns_) {
            const auto has_it = [&](const Case& one) { return one.pattern == pattern; };
            if (std::none_of(rubric.cases.begin(), rubric.cases.end(), has_it)) {
                entry->refuse("no case has the pattern " + pattern);
            }
        }
    }

    bool covers(const std::string& pattern) const override { return is_listed(patterns_, pattern); }

    Verdict run(Session& session, const Criterion& criterion, const Verdicts& earlier) const override {
        Examiner examiner = session.examiner(criterion.name);
        // `correct` answers for the memory errors of the whole file, whichever patterns it compares.
        const bool is_first = &criterion == session.rubric.criteria.data();
        const auto correct = earlier.find(session.rubric.criteria[0].name);
        const bool is_known_clean = correct != earlier.end() && correct->second.mark.status == Status::Passed;
        if (!is_known_clean) examiner.worker->reset();  // a process reports each faulty line only once

        const std::vector<Case> cases = select_cases(examiner, all_cases(session), patterns_);
        if (std::optional<Verdict> failure =
                compare_all(session, examiner, criterion, cases, Fresh::Poison)) {
            return *failure;
        }

        Verdict verdict = Mark::passed(format("%zu cases right", cases.size()));
        std::vector<Case> small_cases;
        if (!is_known_clean) {
            const Lines& patterns = is_first ? session.exercise.facts.patterns : patterns_;
            small_cases = select_cases(examiner, session.rubric.memory_cases, patterns);
            const MemoryCheck memory = check_memory(session, examiner, small_cases);
            if (!memory.checkers.empty()) verdict.mark.summary += "; clean under " + memory.checkers;
            verdict.remarks.warnings = memory.warnings;
        }
        weigh_unwritten_reads(session, examiner, small_cases);
        if (examiner.findings.unwritten_is_harmless) {  // and at every other size too?
            examiner.worker->reset();
            if (std::optional<Verdict> failure =
                    compare_all(session, examiner, criterion, cases, Fresh::NotANumber)) {
                return *failure;
            }
        }
        verdict.remarks.add({examiner.findings.warnings()});
        if (examiner.findings.has_faults()) {
            verdict.mark = Mark::failed(Fault{Cause::MemoryError}, examiner.findings.faults());
            verdict.mark.summary.insert(0, "the results are right, but only by luck: ");
            return verdict;
        }

        const std::vector<Case> audited = cases_to_audit(examiner);
        if (is_first) verdict.remarks.add({warn_of_leaks(examiner, audited[0])});
        if (const std::optional<Case>& picture = session.rubric.picture; is_first && picture) {
            verdict.remarks.pictures = session.save_picture("result", examiner.run(*picture));
        }
        std::optional<Verdict> failure = check_provenance(session, examiner, criterion.name, audited);
        if (!failure && examiner.on_gpu && covers(session.rubric.timed.pattern)) {
            failure = check_timed_size(session);
        }
        if (!failure) return verdict;
        failure->remarks.add(verdict.remarks);
        return *failure;
    }

private:
    static std::optional<Verdict> compare_all(const Session& session, Examiner& examiner,
                                              const Criterion& criterion, const std::vector<Case>& cases,
                                              Fresh fresh) {
        CallOptions options;
        options.fresh = fresh;
        for (const Case& input : cases) {
            Trial trial = examiner.run(input, options);
            if (!trial.passed()) {
                return explain_failure(session, examiner, criterion.name, std::move(trial), options, true);
            }
            if (trial.reply.kernel_count() == 0 && needs_a_kernel(examiner, trial)) {
                return not_from_gpu("No kernel ran for " + session.exercise.describe(input) + ".");
            }
            options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
        }
        return std::nullopt;
    }

    // The probe, and the costliest case if that is costlier: a shortcut pays most there.
    std::vector<Case> cases_to_audit(Examiner& examiner) const {
        Case probe = examiner.rubric.probe;
        if (!covers(probe.pattern)) probe.pattern = patterns_[0];
        const Case costliest = select_cases(examiner, examiner.rubric.cases, patterns_).back();
        if (examiner.exercise.cost(costliest) <= examiner.exercise.cost(probe)) return {probe};
        return {probe, {probe.pattern, costliest.parameters}};
    }

    Lines patterns_;
};

const bool registered = register_check<Results>("results", {"patterns"});

}  // namespace
