#include "grader/explain/advice.hpp"

#include <cmath>
#include <filesystem>

#include "grader/core/ini.hpp"
#include "grader/core/lab_files.hpp"

namespace {

constexpr double WORTH_FIXING = 0.12, WORTH_FIXING_AT_THE_TOP = 0.3;  // of the time that is left
constexpr double WORTH_FIXING_NEAR_A_LEVEL = 0.05;
constexpr double WITHIN_TUNING = 1.5;  // a level that is nearer may need no new idea

// The exercise's own lesson for a cause, or else the general one.
std::optional<IniSection> lesson_on(const std::string& cause, const std::string& exercise) {
    for (const std::string& path : {lab_file("grader/exercises/" + exercise + "/lessons.ini"),
                                    lab_file("grader/explain/lessons.ini")}) {
        if (!std::filesystem::exists(path)) continue;
        for (const IniSection& section : read_ini(path)) {
            if (section.name == cause) return section;
        }
    }
    return std::nullopt;
}

std::optional<IniSection> new_design_for(const Goal& goal, const std::string& exercise) {
    return lesson_on(TOO_MUCH_WORK + ("/" + goal.level), exercise);
}

std::string word(const Counted& counted, Place place, const std::string& seen, const std::string& cost,
                 const IniSection& lesson) {
    std::string where = place.line == 0 ? "" : counted.source.describe(place) + ": ";
    if (counted.source.is_main(place)) where[0] = 'L';
    Lines idea;
    for (const IniEntry& entry : lesson.all("idea")) idea.push_back(entry.value);
    const std::string page = lesson.text("page");
    return where + seen + " " + cost + " " + join(idea, " ") + " See \"" + lesson.required("heading").value +
           "\" in " + (page.empty() ? "handout.md" : page) + ".";
}

class Adviser {
public:
    // `level` is the next one to be reached, if any.
    Adviser(const Counted& counted, std::string exercise, std::string level)
        : counted_(counted),
          exercise_(std::move(exercise)),
          level_(std::move(level)),
          version_{counted.profile.sites},
          ms_(counted.estimate.ms) {}

    // Fixes the costliest, and then looks at what is left, so that no saving is counted twice.
    void fix(std::vector<Suspect> suspects, double least_share) {
        while (true) {
            std::optional<Suspicion> best;
            auto best_suspect = suspects.end();
            double best_ms = ms_ * (1 - least_share);
            for (auto suspect = suspects.begin(); suspect != suspects.end(); ++suspect) {
                std::optional<Suspicion> found = (*suspect)(counted_, version_);
                const double ms =
                    found
                        ? estimate(counted_.profile, counted_.gpu, found->fixed.sites, found->fixed.relief).ms
                        : ms_;
                if (!(ms < best_ms)) continue;
                best = std::move(found);
                best_suspect = suspect;
                best_ms = ms;
            }
            if (!best) return;
            const double saving = ms_ - best_ms;
            const std::string cost =
                format("That costs about %s ms, or %.0f%% of the time.", three_digits(saving).c_str(),
                       std::min(100 * saving / counted_.estimate.ms, 99.0));
            std::optional<IniSection> lesson = lesson_on(best->cause + "/" + level_, exercise_);
            if (!lesson) lesson = lesson_on(best->cause, exercise_);
            if (lesson) {
                advice.push_back({best->cause, best->place, saving,
                                  word(counted_, best->place, best->counted, cost, *lesson)});
            }
            version_ = std::move(best->fixed);
            ms_ = best_ms;
            suspects.erase(best_suspect);
        }
    }

    // Where a level needs another algorithm, and no fixing reaches it.
    void think_again(const Goal& goal) {
        const std::optional<IniSection> lesson = new_design_for(goal, exercise_);
        const double needed_ms = counted_.estimate.ms / goal.factor;
        if (!lesson || ms_ <= needed_ms) return;
        const std::vector<LineCounts> lines = count_lines(counted_.profile, counted_.estimate);
        const auto hottest = std::max_element(lines.begin(), lines.end(),
                                              [](const auto& a, const auto& b) { return a.share < b.share; });
        const Place place = hottest == lines.end() ? Place{} : hottest->place;
        const std::string seen =
            "The kernels run " +
            three_digits(counted_.profile.counters()["warp_instructions"] * WARP_LANES /
                         counted_.profile.outputs) +
            " instructions for each output" +
            (place.line == 0 ? "." : ", " + three_digits(hottest->all_instructions()) + " of them here.");
        const std::string cost =
            "The level " + goal.level + " needs about " +
            (goal.factor < WITHIN_TUNING ? format("%.0f%% more speed", std::ceil(100 * (goal.factor - 1)))
                                         : format("%.1f times the speed", goal.factor)) +
            (goal.factor < WITHIN_TUNING
                 ? ". If you already use its idea, other sizes of block and tile may be enough. The idea:"
                 : ", which this way of computing cannot give.");
        advice.push_back({TOO_MUCH_WORK, place, ms_ - needed_ms, word(counted_, place, seen, cost, *lesson)});
    }

    std::vector<Advice> advice;

private:
    const Counted& counted_;
    std::string exercise_, level_;
    Version version_;
    double ms_;
};

}  // namespace

std::vector<Advice> advise(const Counted& counted, const std::string& exercise, bool aims_higher,
                           const std::optional<Goal>& goal) {
    Adviser adviser(counted, exercise, goal ? goal->level : "");
    const bool is_near = goal && goal->factor < WITHIN_TUNING;
    const double least_share = aims_higher ? WORTH_FIXING : WORTH_FIXING_AT_THE_TOP;
    adviser.fix(faults_of_speed(), is_near ? WORTH_FIXING_NEAR_A_LEVEL : least_share);
    const bool needs_a_new_design = goal && new_design_for(*goal, exercise);
    if (aims_higher && !needs_a_new_design) adviser.fix(habits_of_plain_kernels(), WORTH_FIXING);
    if (goal) adviser.think_again(*goal);

    constexpr double TOO_SMALL_TO_NAME = 0.03;
    std::vector<Advice>& advice = adviser.advice;
    std::stable_sort(advice.begin(), advice.end(),
                     [](const Advice& a, const Advice& b) { return a.saving_ms > b.saving_ms; });
    while (advice.size() > MOST_FINDINGS ||
           (advice.size() > 1 && advice.back().saving_ms < TOO_SMALL_TO_NAME * counted.estimate.ms)) {
        advice.pop_back();
    }
    return advice;
}
