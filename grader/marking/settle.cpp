#include "grader/marking/settle.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace {

using Names = std::set<std::string>;

// What the criterion's own check found, unless a later one has refuted that. Null where it has not run.
const Mark* own_mark(const Criteria& criteria, const Criterion& criterion, const Verdicts& verdicts) {
    const auto own = verdicts.find(criterion.name);
    if (own == verdicts.end()) return nullptr;
    if (&criterion != criteria[0] || own->second.mark.status != Status::Passed) return &own->second.mark;
    for (const auto& [name, verdict] : verdicts) {
        const std::optional<Case>& input = verdict.mark.failing_case;
        if (verdict.refutes_correct && input && criterion.check->covers(input->pattern)) return &verdict.mark;
    }
    return &own->second.mark;
}

const std::string* first_among(const Lines& names, const Names& earned, bool is_earned) {
    const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
        return (earned.count(name) > 0) == is_earned;
    });
    return found == names.end() ? nullptr : &*found;
}

// A criterion is earned for sure, or would be if all that was not run had passed.
enum class Standing { Earned, Possible };

bool stands_by_itself(const Criterion& criterion, const Mark* own, const Names& others, Standing standing) {
    return own != nullptr &&
           (own->status == Status::Passed ||
            (own->status == Status::NotRun && standing == Standing::Possible)) &&
           first_among(criterion.needs, others, false) == nullptr;
}

// It grows from nothing, so criteria that imply each other cannot hold each other up.
Names all_that_are(Standing standing, const Criteria& criteria, const Verdicts& verdicts) {
    Names names;
    for (bool grew = true; grew;) {
        grew = false;
        for (const Criterion* criterion : criteria) {
            if (stands_by_itself(*criterion, own_mark(criteria, *criterion, verdicts), names, standing) ||
                first_among(criterion->implied_by, names, true) != nullptr) {
                grew |= names.insert(criterion->name).second;
            }
        }
    }
    return names;
}

}  // namespace

const Criterion* next_to_check(const Criteria& criteria, const Verdicts& verdicts) {
    const Names earned = all_that_are(Standing::Earned, criteria, verdicts),
                possible = all_that_are(Standing::Possible, criteria, verdicts);
    for (const Criterion* criterion : criteria) {
        const bool is_open = verdicts.count(criterion->name) == 0 && earned.count(criterion->name) == 0;
        if (is_open && first_among(criterion->needs, possible, false) == nullptr) return criterion;
    }
    return nullptr;
}

double points_earned(const Criterion& criterion, const Mark& mark) {
    constexpr double STEPS_A_POINT = 10, ROUNDING_ERROR = 1e-9;
    if (mark.status != Status::Failed) return mark.status == Status::Passed ? criterion.points : 0;
    const double points = criterion.points * criterion.check->partial_share(mark);
    return std::floor(points * STEPS_A_POINT + ROUNDING_ERROR) / STEPS_A_POINT;
}

std::vector<Mark> settle(const Criteria& criteria, const Verdicts& verdicts) {
    const Names earned = all_that_are(Standing::Earned, criteria, verdicts),
                possible = all_that_are(Standing::Possible, criteria, verdicts);
    std::vector<Mark> marks;
    for (const Criterion* criterion : criteria) {
        const Mark* own = own_mark(criteria, *criterion, verdicts);
        Mark& mark = marks.emplace_back(own != nullptr ? *own : Mark{});
        const bool fails_by_itself = own != nullptr && own->status == Status::Failed;
        const std::string* lacking = first_among(criterion->needs, earned, false);
        if (stands_by_itself(*criterion, own, earned, Standing::Earned)) continue;
        if (const std::string* implying = first_among(criterion->implied_by, earned, true)) {
            mark = Mark::passed("earned with " + *implying);
        } else if (stands_by_itself(*criterion, own, possible, Standing::Possible)) {
            if (mark.status == Status::Passed) {
                mark = {Status::NotRun, "needs " + *lacking + ", which was not run"};
            }
        } else if (const std::string* open = first_among(criterion->implied_by, possible, true)) {
            mark = {Status::NotRun,
                    (fails_by_itself ? mark.summary + ", but passing " : "passing ") + *open +
                        ", which was not run, earns this too",
                    mark.details, mark.hints};
        } else if (lacking != nullptr && (!fails_by_itself || points_earned(*criterion, mark) > 0)) {
            const std::string* failed = first_among(criterion->needs, possible, false);
            mark = Mark::failed("needs " + *(failed != nullptr ? failed : lacking) + " first");
        }
    }
    return marks;
}
