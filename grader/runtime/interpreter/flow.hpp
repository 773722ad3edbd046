// The ways through a function.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace interpreter {

// Fills in function.basic blocks.
void find_basic_blocks(Function& function);

}  // namespace interpreter
