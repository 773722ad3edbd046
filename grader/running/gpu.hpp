// The GPU that grading runs on.
#pragma once

#include "grader/building/harness.hpp"
#include "grader/rubric/calibration.hpp"

struct Gpu {
    std::string name, bus_id;
    double copy_gb_per_s = 0;  // counting bytes read and bytes written
    double l2_bytes = 0;
    std::string architecture{};  // such as sm_70
    int sms = 0;                 // that the probe's blocks ran on

    // What it says of itself, for estimates.
    struct Figures {
        double ghz = 0, gb_per_s = 0;
        int capability = 0, float_over_double = 0;
        int warps = 0, blocks = 0, shared_bytes = 0;  // the most on an SM
    } figures{};

    GpuKind kind() const { return {name, sms}; }

    // The time that a plain copy takes to move a job's input and output. No kernel is much faster.
    double floor_ms(const Job& job) const {
        return static_cast<double>(job.input_bytes() + job.output_bytes()) / copy_gb_per_s * 1e-6;
    }
};

// Runs a kernel of ours where students' code will run. Throws MachineFault, with cause and cure, when the GPU
// cannot be used. Where GPU or job have room for only one worker, they take turns from now on.
Gpu probe_gpu(const Harness& harness);

// The same from what the probe printed a moment ago.
Gpu read_gpu(const std::string& printed);

// Both are to be called while this process has no worker alive.
bool others_hold(const Gpu& gpu);
void refuse_if_busy(const Gpu& gpu);  // throws a MachineFault where others keep it busy
