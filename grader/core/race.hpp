// Times a student against the baseline on one workload, in alternating pairs.
#pragma once

#include "grader/core/examiner.hpp"

double median(std::vector<double> values);

class Race {
public:
    struct Pair {
        double student_ms, baseline_ms;  // kernel time, or the whole call if the race is about that
        double student_call_ms, baseline_call_ms;
    };

    Race(Examiner& examiner, Worker& baseline, Case workload, bool whole_call)
        : examiner_(examiner), baseline_(baseline), workload_(std::move(workload)), whole_call_(whole_call) {}

    // Gives both the same fresh input, and compares their outputs in full. Stops at the first problem.
    void run_until(std::size_t pair_count);

    double median_of(double Pair::* member) const;
    double ratio() const;

    // Half the range of the pairs' ratios, without the highest and the lowest, as a fraction of the ratio.
    double spread() const;

    std::vector<Pair> pairs;
    std::string problem;
    bool result_was_wrong = false;
    bool trace_was_incomplete = false;
    Job last_job;
    Reply last_reply;

private:
    std::vector<double> ratios() const;

    Examiner& examiner_;
    Worker& baseline_;
    Case workload_;
    bool whole_call_;
};
