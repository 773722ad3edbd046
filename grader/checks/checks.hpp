// The kinds of check that a rubric can ask for, and what they share while one exercise is graded.
#pragma once

#include <map>

#include "grader/building/harness.hpp"
#include "grader/report/marks.hpp"
#include "grader/running/card.hpp"
#include "grader/running/contest.hpp"

// What holds for a whole grading.
struct Setting {
    const Rubric& rubric;
    const Harness& harness;
    std::optional<Card> card;  // none on the emulator
    std::uint64_t seed;
    std::string output_folder;
    std::string replay_arguments;  // what `make replay` needs besides exercise and case

    const Card& gpu() const { return card ? *card : throw std::logic_error("speed needs a GPU"); }
    const Limits& call_limits() const { return card ? rubric.gpu_call : rubric.emulator_call; }
};

// One student's built worker, and what has been learnt of it.
class Session {
public:
    Session(const Setting& grading_setting, const ScratchFolder& worker_folder,
            ExerciseResult& exercise_result);

    // The student's worker, started through `launcher` if there is one.
    Worker start_worker(Lines launcher = {}) const;

    // Criteria with the same workload share one contest.
    Contest& contest(const Case& workload);

    bool save_picture(const std::string& kind, const Trial& trial);

    const Setting& setting;
    const ScratchFolder& scratch;
    ExerciseResult& result;
    const ExerciseRubric& rubric;
    const Exercise& exercise;
    Examiner examiner;
    Worker baseline;
    std::string disqualification;  // a wrong timed output, which takes `correct` away
    bool is_memory_clean = false;

private:
    std::map<Case, Contest> contests_;
};

Mark check_results(Session& session, const Criterion& criterion);
Mark check_speed(Session& session, const Criterion& criterion);
Mark check_overlap(Session& session, const Criterion& criterion);
Mark check_times(Session& session, const Criterion& criterion);
Mark check_checked_calls(Session& session, const Criterion& criterion);
Mark check_square_blocks(Session& session, const Criterion& criterion);
Mark check_job_script(const std::string& script, const Criterion& criterion);

// Runs one case, as `make replay` does, and explains it if it fails.
Mark replay_case(Session& session, const Case& input);

// Runs the memory and contest checkers of the back end. Findings go to the examiner's memory_faults.
// Returns the checkers that ran.
std::string check_memory(Session& session, const std::vector<Case>& cases);

// What decides a speed criterion, once it has been measured.
struct SpeedEvidence {
    double ratio, spread, kernel_ms, floor_ms, call_ms, baseline_call_ms;
};
bool is_too_close_to_call(const SpeedEvidence& evidence, double threshold);
Mark judge_speed(const SpeedEvidence& evidence, const Criterion& criterion, double call_factor, Lines& flags);
Mark judge_overlap(const std::vector<Contest::Pair>& pairs, const Reply& last_call,
                   const Criterion& criterion);

// The mark for a contest that met a problem. A wrong result takes `correct` away too.
Mark failed_contest(Session& session, const Criterion& criterion, const Contest& contest);

std::string describe_profile(Session& session);
