// Times a student against the baseline on one workload, in alternating pairs.
#pragma once

#include "grader/core/examiner.hpp"

double median(std::vector<double> values);

// One call on each clock.
struct Times {
    explicit Times(const Reply& reply);
    double on(Clock clock) const;

    double kernel_ms, device_ms, call_ms;
};

class Race {
public:
    struct Pair {
        Times student, baseline;
    };

    Race(Examiner& examiner, Worker& baseline, Case workload)
        : examiner_(examiner), baseline_(baseline), workload_(std::move(workload)) {}

    // Gives both the same fresh input, and compares their outputs in full. Stops at the first problem.
    void run_until(std::size_t pair_count);

    double median_of(Times Pair::* side, Clock clock) const;
    double ratio(Clock clock) const;

    // Half the range of the pairs' ratios, without the highest and the lowest, as a fraction of the ratio.
    double spread(Clock clock) const;

    std::vector<Pair> pairs;
    std::string problem;
    bool result_was_wrong = false;
    bool trace_was_incomplete = false;
    Job last_job;
    Reply last_reply;

private:
    std::vector<double> ratios(Clock clock) const;

    Examiner& examiner_;
    Worker& baseline_;
    Case workload_;
};
