// What ptxas is likely to make of each PTX instruction. The figures come from reading its output for the
// solutions, and tests/counters compares them with Nsight Compute.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace interpreter {

// Fills in each instruction's kind, cost and latency, and each basic block's sum.
void assign_costs(Function& function, int capability);

}  // namespace interpreter
