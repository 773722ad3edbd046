// Builds a student's files with nvcc, and has the PTX interpreter count what they do.
#pragma once

#include "grader/building/harness.hpp"
#include "grader/explain/counters.hpp"
#include "grader/explain/gpu_models.hpp"
#include "grader/running/examiner.hpp"

// Why there is no explanation.
class Unexplained : public std::runtime_error {
public:
    enum Reason { WrongWork, OwnLimit };

    Unexplained(Reason why, const std::string& message) : std::runtime_error(message), reason(why) {}

    Reason reason;
};

// What the GPU would do in one call.
struct CallProfile {
    std::vector<KernelCounts> kernels;
    std::vector<Site> sites;
    std::vector<Activity> transfers;  // memsets, and copies within the GPU
    double outputs = 0;               // samples of the result
    double least_bytes = 0;           // of the inputs and the result

    Counters counters() const;
};

// The newest that nvcc knows and the GPU can run. Where nvcc has dropped the GPU, its oldest is much alike.
int choose_capability(const Harness& harness, int wanted);

class InterpretedBuild {
public:
    // `harness` is that of build/interpreted. Throws Unexplained, as the other members do.
    InterpretedBuild(const Harness& harness, const ExerciseRubric& rubric, const Sources& sources,
                     const GpuModel& gpu);

    // Runs two small cases like `workload` whole. Returns what is wrong with their results, if anything.
    std::string find_wrong_result(const Case& workload);

    CallProfile profile(const Case& workload);

    int capability() const { return capability_; }  // that nvcc built for

private:
    Trial run(const Case& input, double budget);

    const ExerciseRubric& rubric_;
    ScratchFolder scratch_;
    int capability_ = 0;
    std::size_t source_count_;
    std::unique_ptr<Worker> worker_;
};
