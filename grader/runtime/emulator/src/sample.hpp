// Tries a large input by running a few blocks of each launch. Whatever depends on the blocks that did not
// run is in doubt: it is not run, and comes back as poison.
#pragma once

#include <functional>

#include "emu/vector_types.h"
#include "events.hpp"
#include "memory.hpp"

namespace emu {

extern bool samples_blocks;

// Calls `run` for the chosen blocks of the grid. It returns false for a block that was abandoned.
void run_sample(dim3 grid, const std::function<bool(uint3)>& run);

// May abandon the running block. `region` is null for memory that is the block's own.
void note_in_sample(const Event& event, Region* region);

// Whether the host has seen a partial result, and so may ask for anything.
bool host_is_misled();

// Copies only what is known, if `source` is partial. Returns false where a plain copy will do.
bool copy_from_sample(char* target, Region* region, const char* source, std::size_t bytes, bool stays_on_gpu);

}  // namespace emu
