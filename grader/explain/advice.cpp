#include "grader/explain/advice.hpp"

#include <cmath>

#include "grader/explain/comparison.hpp"
#include "grader/explain/lessons.hpp"

namespace {

// Shares of the time that is left.
constexpr double WORTH_FIXING = 0.12, GRAVE = 0.25;
constexpr double TOO_SMALL_TO_NAME = 0.03;  // of the whole time
constexpr std::size_t MOST_PARTS = 4;

using Suspects = std::vector<Suspect>;

Suspects all_suspects(bool with_habits) {
    Suspects all = faults_of_launches();
    all.insert(all.end(), faults_of_speed().begin(), faults_of_speed().end());
    if (with_habits) {
        all.insert(all.end(), habits_of_plain_kernels().begin(), habits_of_plain_kernels().end());
    }
    return all;
}

struct Fix {
    Suspicion suspicion;
    Estimate after;
    double left;  // the share of the time before it
};

// How much two units overlap is the least certain part of an estimate. So a fix is trusted only as far as it
// also relieves the busiest unit.
std::optional<Fix> try_fix(Suspect suspect, const Counted& counted, const Version& version,
                           const Estimate& before) {
    std::optional<Suspicion> found = suspect(counted, version);
    if (!found) return std::nullopt;
    const Estimate after = estimate(counted.profile, counted.gpu, found->fixed.sites, found->fixed.reliefs);
    return Fix{std::move(*found), after,
               std::max(after.ms / before.ms, after.least_ms() / before.least_ms())};
}

class Adviser {
public:
    Adviser(const Counted& counted, const std::string& exercise, std::optional<Goal> goal)
        : counted_(counted), lessons_(exercise), goal_(std::move(goal)), level_(goal_ ? goal_->level : "") {}

    // Each fix is weighed once those before it are made, so that no gain is counted twice. The first is the
    // least work that reaches the goal alone, or else like the others the one that gains most.
    std::vector<Fix> find_fixes(Suspects suspects, double least_share, const Lines& left_out = {}) const {
        std::vector<Fix> fixes;
        const Version original{counted_.profile.sites};
        for (double left = 1; fixes.size() < MOST_FINDINGS;) {
            std::optional<Fix> best;
            auto chosen = suspects.end();
            for (auto suspect = suspects.begin(); suspect != suspects.end(); ++suspect) {
                std::optional<Fix> fix =
                    fixes.empty()
                        ? try_fix(*suspect, counted_, original, counted_.estimate)
                        : try_fix(*suspect, counted_, fixes.back().suspicion.fixed, fixes.back().after);
                if (!fix || !(fix->left < (best ? best->left : 1 - least_share)) ||
                    is_listed(left_out, fix->suspicion.cause)) {
                    continue;
                }
                best = std::move(fix);
                chosen = suspect;
                if (fixes.empty() && best->left < 1 - GRAVE && reaches(SAFE_MARGIN * best->left)) break;
            }
            if (!best || left * (1 - best->left) < TOO_SMALL_TO_NAME) break;
            left *= best->left;
            fixes.push_back(std::move(*best));
            suspects.erase(chosen);
        }
        return fixes;
    }

    bool reaches(double left) const { return goal_ && !goal_->lacks_tile && left * goal_->factor <= 1; }

    bool reaches(const std::vector<Fix>& fixes) const {
        double left = 1;
        for (const Fix& fix : fixes) left *= fix.left;
        return !fixes.empty() && reaches(left);
    }

    std::vector<Advice> word(const std::vector<Fix>& fixes) const {
        std::vector<Advice> advice;
        double left = 1;
        for (const auto& [suspicion, after, share] : fixes) {
            const double saving = counted_.estimate.ms * left * (1 - share);
            const bool gets_there = !reaches(left) && reaches(left * share);
            const auto [idea, reference] = lessons_.cure(suspicion.cause, suspicion.form, level_);
            const std::string gain =
                format("%s saves about %s ms, or %.0f%% of the time",
                       advice.empty() ? "Fixing that" : "After the fix before it, this one",
                       three_digits(saving).c_str(), std::min(100 * left * (1 - share), 99.0)) +
                (gets_there ? ", which should reach the level " + level_ + "." : ".");
            advice.push_back(
                {suspicion.cause, suspicion.place, saving,
                 where(suspicion.place) + join({suspicion.counted, gain, idea, reference}, " ")});
            left *= share;
        }
        return advice;
    }

    std::optional<Lesson> own_step() const {
        return goal_ ? lessons_.named(TOO_MUCH_WORK + ("/" + level_)) : std::nullopt;
    }

    // The level's recipe, with only those parts that the code lacks. It takes the cause and the line of a
    // part that is a grave fault.
    Advice step(const Goal& goal) const {
        const Lesson lesson = own_step() ? *own_step() : lessons_.named(TOO_MUCH_WORK).value_or(Lesson{});
        const std::vector<LineCounts> lines = hot_lines(counted_.profile, counted_.estimate);
        Advice advice{TOO_MUCH_WORK, lines.empty() ? Place{} : lines[0].place,
                      counted_.estimate.ms * std::max(1 - 1 / goal.factor, 0.0), ""};

        std::map<std::string, Fix> faults;
        for (const Suspect suspect : all_suspects(/*with_habits=*/true)) {
            std::optional<Fix> fix = try_fix(suspect, counted_, {counted_.profile.sites}, counted_.estimate);
            if (fix &&
                std::min(fix->left, fix->after.work_ms() / counted_.estimate.work_ms()) < 1 - WORTH_FIXING) {
                faults.emplace(fix->suspicion.cause, *fix);
            }
        }
        Lines parts, cures;
        double least_left = 1 - GRAVE;
        const auto add = [&](const std::string& seen, const std::string& cure) {
            if (parts.size() == MOST_PARTS || is_listed(cures, cure)) return false;
            parts.push_back("- " + seen + " " + cures.emplace_back(cure));
            return true;
        };
        for (const std::string& key : lesson.parts()) {
            const std::string own = lesson.text(key);
            if (const std::optional<std::string> seen = falls_short(key, counted_.profile, goal.model)) {
                add(*seen, own);
            }
            if (faults.count(key) == 0) continue;
            const auto& [suspicion, after, left] = faults.at(key);
            if (add(suspicion.counted,
                    own.empty() ? lessons_.cure(key, suspicion.form, level_).first : own) &&
                left < least_left) {
                least_left = left;
                advice.cause = key;
                advice.place = suspicion.place;
            }
        }
        if (parts.empty() && !lesson.parts().empty()) {
            const std::string compared =
                goal.model == nullptr
                    ? ""
                    : "No single count explains the gap, so try other sizes of block and tile. ";
            parts.push_back(compared + "The kernel is bound by " +
                            describe(counted_.estimate.longest().bound) + ".");
        }
        advice.text =
            where(advice.place) + join(Lines{what_it_needs(goal, advice.saving_ms)} + parts +
                                           Lines{trim(lesson.text("idea") + " " + lesson.reference())},
                                       "\n");
        return advice;
    }

private:
    static std::string what_it_needs(const Goal& goal, double saving_ms) {
        constexpr double NEAR = 1.5;
        Lines needs;
        if (goal.factor > 1) {
            needs.push_back((goal.factor < NEAR
                                 ? format("about %.0f%% more speed", std::ceil(100 * (goal.factor - 1)))
                                 : format("about %.1f times the speed", goal.factor)) +
                            " (" + three_digits(saving_ms) + " ms less)");
        }
        if (goal.lacks_tile) needs.emplace_back("a tile in shared memory");
        return (goal.is_in_doubt
                    ? "To be sure of the level " + goal.level + ", match its model solution. That"
                    : "The step to the level " + goal.level) +
               " needs " + join(needs, " and ") + ".";
    }

    std::string where(Place place) const {
        std::string text = place.line == 0 ? "" : counted_.source.describe(place) + ": ";
        if (counted_.source.is_main(place)) text[0] = 'L';
        return text;
    }

    const Counted& counted_;
    const Lessons lessons_;
    const std::optional<Goal> goal_;
    const std::string level_;
};

}  // namespace

std::vector<Advice> advise(const Counted& counted, const std::string& exercise, bool aims_higher,
                           const std::optional<Goal>& goal) {
    const Adviser adviser(counted, exercise, goal);
    const std::optional<Lesson> recipe = adviser.own_step();
    const Suspects faults = all_suspects(/*with_habits=*/false);

    // A level's own recipe says which habits to break first. The others may belong to a later level.
    std::vector<Fix> fixes = adviser.find_fixes(faults, aims_higher ? WORTH_FIXING : GRAVE);
    const bool has_a_grave_fault = !fixes.empty() && fixes[0].left < 1 - GRAVE;
    if (aims_higher && !recipe && !has_a_grave_fault) {
        fixes = adviser.find_fixes(all_suspects(/*with_habits=*/true), WORTH_FIXING);
    }
    if (!goal || adviser.reaches(fixes)) return adviser.word(fixes);

    // Grave faults would spoil the step too, so they come before it.
    if (recipe) fixes = adviser.find_fixes(faults, WORTH_FIXING, recipe->parts());
    std::vector<Advice> advice = adviser.word(fixes);
    advice.resize(std::min(advice.size(), MOST_FINDINGS - 1));
    std::size_t before = 0;
    while (before < advice.size() && (!recipe || fixes[before].left < 1 - GRAVE)) ++before;
    advice.resize(before);
    advice.push_back(adviser.step(*goal));
    return advice;
}
