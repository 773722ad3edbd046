// Builds a student's file into a worker, and wraps whatever touches that file in the sandbox.
#pragma once

#include "grader/core/exercise.hpp"
#include "grader/process/process.hpp"

class Harness {
public:
    // `folder` is build/gpu or build/checked, where the Makefile has left harness.ini.
    explicit Harness(std::string folder);

    // From now on, commands see only the system, the toolkit and the harness. `hidden` and the home
    // folder stay out of sight even where they lie within those.
    void use_sandbox(Lines hidden);

    bool is_sandboxed() const { return sandboxed_; }
    bool on_gpu() const { return on_gpu_; }
    const std::string& sanitizer() const { return sanitizer_; }
    const std::string& srun() const { return srun_; }
    std::string probe() const { return folder_ + "/doctor"; }
    std::string worker(const Exercise& exercise, const std::string& stage) const {
        return folder_ + "/workers/" + exercise.facts.name + "/" + stage;
    }

    // Leaves scratch/worker. Returns nothing on success, else what to tell the student. Throws
    // MachineFault when the tools, not the source, are to blame.
    std::string build(const Exercise& exercise, const std::string& source, const ScratchFolder& scratch,
                      const Limits& limits) const;

    Lines confine(const Lines& command, const Exercise& exercise, const ScratchFolder& scratch,
                  bool may_write = false) const;

private:
    Finished compile_and_link(const Exercise& exercise, const std::string& source,
                              const ScratchFolder& scratch, const Limits& limits, bool link) const;

    std::string folder_, sanitizer_, srun_;
    bool on_gpu_ = false;
    bool sandboxed_ = false;
    Lines compile_, link_, libraries_, visible_, hidden_;
};

// A worker's environment. Eager loading keeps the loading of a kernel out of its first launch.
Lines with_worker_environment(Lines command);

// Throws MachineFault if the emulator has said that it lacks something.
void check_emulator_limit(const std::string& output);
