// All streams share one queue, and nothing in it runs until the host waits. So a forgotten
// synchronisation shows here as it does on a GPU.
#pragma once

#include <functional>

#include "emu/control.h"
#include "emu/runtime_api.h"

namespace emu {

bool is_valid(cudaStream_t stream);

// `work` may complete the description that the listener then gets.
void enqueue(const Operation& operation, std::function<void(Operation&)> work);
void finish_queue();

}  // namespace emu
