// Runs cases through one student's worker and holds the results against the reference.
#pragma once

#include <future>

#include "grader/rubric/rubric.hpp"
#include "grader/running/deadline.hpp"
#include "grader/running/findings.hpp"

// How the outputs of a call compare with the right ones: all are acceptable, or `output` is the first that is
// not.
struct Comparison {
    std::size_t output = 0;
    Difference difference;
};
Comparison compare_outputs(const ExerciseRubric& rubric, const Job& job, const Arrays& expected,
                           const Arrays& actual);

struct Trial {
    Case input;
    Job job;
    Arrays solution;
    Reply reply;
    Comparison comparison;
    CallOptions options{};

    // Of the output that is wrong, or of the first if none is.
    const Array& expected() const { return solution[comparison.output]; }
    const Array& output() const { return reply.outputs[comparison.output]; }
    const Difference& difference() const { return comparison.difference; }

    bool is_wrong_at(int x, int y) const { return difference().is_wrong_at(expected(), x, y); }

    // Why it did not pass.
    Fault fault() const;
    bool passed() const {
        return reply.returned() && difference().acceptable && reply.summary.input_changed == 0;
    }
};

class Examiner {
public:
    Examiner(const ExerciseRubric& exercise_rubric, std::shared_ptr<Worker> student, bool gpu,
             std::uint64_t seed)
        : rubric(exercise_rubric),
          exercise(*rubric.exercise),
          on_gpu(gpu),
          worker(std::move(student)),
          random_(seed) {}

    // The same case with an input that the worker has never seen.
    Case fresh(Case input);

    // From now on, the fresh inputs are the same whatever the seed, or follow the seed again.
    void fix_inputs() { fixed_.emplace(0); }
    void draw_inputs() { fixed_.reset(); }

    // Starts the reference on those of the cases that take it long, where there are processors to spare.
    void solve_ahead(const std::vector<Case>& cases);

    // Where the emulator sees streams that may overtake each other, it tries every order.
    Trial run(const Case& input, const CallOptions& options = {});
    Trial run(const Case& input, Job job, const CallOptions& options = {});
    bool passes(const Case& input) { return run(fresh(input)).passed(); }
    // `input` describes the job's case, for the hints.
    Reply call(const Job& job, const CallOptions& options = {}, const std::string& input = "");

    const ExerciseRubric& rubric;
    const Exercise& exercise;
    const bool on_gpu;
    const std::shared_ptr<Worker> worker;
    Deadline deadline;  // for every call
    Findings findings;  // in the calls so far
    std::vector<Job> jobs_with_unwritten_reads;
    std::vector<Case> history;  // the cases that were run

private:
    Trial try_out(Trial trial);
    bool is_clean_in_order(const Job& job, CallOptions options);
    void weigh_clues(const Trial& failure);

    std::map<std::string, std::shared_future<Arrays>> solutions_;  // by the case's id
    Random random_;
    std::optional<Random> fixed_;
};
