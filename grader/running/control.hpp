// Proves that this machine can build and run a right submission.
#pragma once

#include "grader/building/harness.hpp"

// Builds grader/runtime/worker/control.cu in place of the student's file, and gives it `job`. Throws
// MachineFault, with the cause where it can be told, unless all of that works.
void run_control(const Harness& harness, const Exercise& exercise, const Job& job);

// The first half of that.
void build_control(const Harness& harness, const Exercise& exercise, const ScratchFolder& scratch);
