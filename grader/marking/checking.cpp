#include "grader/marking/checking.hpp"

#include "grader/checks/failure.hpp"
#include "grader/process/progress.hpp"

namespace {

Mark unbuilt(const Fault& fault) {
    Mark mark = Mark::failed(fault.sentence());
    mark.fault = fault;
    if (fault.cause == Cause::CompileError) {
        mark.details = indent(fault.detail, "  ");
        mark.hints = {{"does not compile", "Mend the first error first. The others often follow from it."}};
    }
    return mark;
}

Verdict check(Session& session, const Criterion& criterion, const Verdicts& earlier,
              const std::optional<Case>& replay) {
    if (criterion.check->needs() != Check::Needs::Files && session.build_fault()) {
        return earlier.empty() ? unbuilt(session.build_fault()) : Mark::failed("nothing to run");
    }
    if (criterion.needs_a_gpu() && !session.setting.card) return Mark{Status::NotRun, "speed needs a GPU"};
    Verdict verdict =
        replay ? replay_case(session, *replay) : criterion.check->run(session, criterion, earlier);
    for (std::string* text : {&verdict.mark.summary, &verdict.mark.details}) {
        *text = session.without_folder(*text);
    }
    return verdict;
}

}  // namespace

Verdicts check_all(Session& session, const Criteria& criteria, const std::optional<Case>& replay) {
    Verdicts verdicts;
    while (const Criterion* criterion = next_to_check(criteria, verdicts)) {
        const Progress progress("checking " + criterion->id);
        Verdict verdict = check(session, *criterion, verdicts, replay);
        verdicts[criterion->name] = std::move(verdict);
    }
    return verdicts;
}
