// The ways through a function.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace walker {

// Fills in function.stretches.
void find_stretches(Function& function);

}  // namespace walker
