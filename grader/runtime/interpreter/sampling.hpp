// Runs the blocks of a launch: all of them for a result, or a sample for the counts.
#pragma once

#include "grader/runtime/interpreter/block.hpp"

namespace interpreter {

// Takes its warp instructions from `budget`, and throws Stop when that is spent. Returns a block's mean
// cycles.
double run_all(const GridLaunch& launch, double& budget);

// The counts of a whole launch, scaled up from its sample.
struct LaunchCounts {
    std::vector<Tally> tallies;  // by the instruction's index
    double blocks_run = 0, block_cycles = 0, longest_block_cycles = 0, dram_bytes = 0, hottest_turns = 0,
           local_bytes = 0;
    bool is_whole = false;
};

// Runs for about `budget` warp instructions, and for longer where the blocks differ much.
LaunchCounts run_sample(const GridLaunch& launch, double budget);

}  // namespace interpreter
