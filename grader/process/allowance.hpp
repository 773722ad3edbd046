// How much may run at once. The marks are the same either way; only the time differs.
#pragma once

#include <future>

// Whether the job has too little memory for two workers that each hold a timed workload.
bool memory_is_tight();

// From now on, only one worker lives at a time: a GPU in exclusive-process mode admits no second.
void make_workers_take_turns();
bool workers_take_turns();

// For std::async: at once where there are the processors and the memory for that, and else when asked for.
std::launch side_by_side();
