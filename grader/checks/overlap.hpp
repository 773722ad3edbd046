// check = overlap: the copies use pinned memory, and run beside other work. How long a copy takes depends on
// whatever else the host is doing, so the mark goes by what the trace shows, not by a speed.
#pragma once

#include "grader/marking/verdict.hpp"
#include "grader/running/paired_benchmark.hpp"

Mark judge_overlap(const std::vector<PairedBenchmark::Pair>& pairs, const Reply& last_call, double threshold);
