// The GPU that the PTX interpreter simulates, for one worker.
#pragma once

#include "grader/runtime/interpreter/sampling.hpp"

namespace interpreter {

class Device {
public:
    // It reads the student's build from the folder that INTERPRETER_FOLDER names: see
    // grader/explain/call_profile.cpp.
    static Device& only();

    // Throws Stop, as `launch` may.
    Module& module();
    const Resources& resources() const { return resources_; }

    // With a budget of warp instructions, launches run whole. Without one they are sampled and counted.
    void start_call(double budget);
    void launch(const Function& kernel, Extent grid, Extent block, std::size_t shared_bytes,
                void** arguments);

    // Tells the grader of the call's first problem. Later ones may only be its consequences.
    void report(const Stop& stop);

    // After a fault, nothing more runs in this call.
    void halt() { has_stopped_ = true; }
    bool has_stopped() const { return has_stopped_; }

    // The number of kernels, their KernelCounts, and then the Sites.
    std::string profile() const;

    std::vector<Activity> activities;
    double cycles = 0;  // a rough time of all launches so far, for events. It is the same in every run

private:
    Device();

    struct Launches {
        const Function* kernel;
        KernelCounts counts;
        LaunchCounts last, sum;
    };

    std::string folder_;
    Lines sources_;
    Resources resources_;
    std::optional<Module> module_;
    std::vector<Launches> launches_;
    double budget_ = 0;
    bool samples_ = false, has_reported_ = false, has_stopped_ = false, has_gaps_ = false;
};

}  // namespace interpreter
