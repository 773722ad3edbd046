// Times a student against the baseline on one workload, in alternating pairs.
#pragma once

#include <future>

#include "grader/running/examiner.hpp"

double median(std::vector<double> values);

// What one call took.
struct Times {
    explicit Times(const Reply& reply);

    double kernel_ms;   // while the GPU ran kernels, memsets or copies within itself
    double device_ms;   // while it did that, or copied to or from the host
    double overlap_ms;  // how much longer it would have taken over uploads, kernels and downloads in turn
    double call_ms;     // the whole call on the host, which is too noisy to give points by
};

class PairedBenchmark {
public:
    struct Pair {
        Times student, baseline;
    };

    PairedBenchmark(Examiner examiner, Worker& baseline, Case workload)
        : examiner_(std::move(examiner)), baseline_(baseline), workload_(std::move(workload)) {}

    // Gives both the same fresh input, and compares their outputs in full. Stops at the first fault or
    // obstacle.
    void run_until(std::size_t pair_count);

    // The same for who needs the times. Throws Unmeasurable at an obstacle.
    void time_until(std::size_t pair_count);

    // Starts making the next pair's input, where there is room for it.
    void look_ahead();

    double median_of(Times Pair::* side, double Times::* time) const;

    // The baseline's kernel time over the student's.
    double ratio() const;

    // Half the range of the pairs' ratios, without the highest and the lowest, as a fraction of the ratio.
    double spread() const;

    // Being too slow for the workload is no error.
    bool result_was_wrong() const { return fault && !last_reply.hit_a_limit(); }

    std::vector<Pair> pairs;
    Fault fault;     // of the last call, which then ended the paired benchmark
    Fault obstacle;  // why this machine cannot time it
    bool trace_was_incomplete = false;
    Case last_case;
    Job last_job;
    Reply last_reply;  // without its outputs, unless they are wrong

private:
    using Input = std::pair<Case, Job>;

    Input make_input();
    Reply call_both(bool more_will_follow);
    void warm_up(Worker& worker) const;
    std::vector<double> ratios() const;

    Examiner examiner_;
    Worker& baseline_;
    Case workload_;
    std::future<Input> next_;  // made while the last pair's outputs are compared
};
