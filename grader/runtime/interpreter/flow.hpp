// A function's control-flow graph.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace interpreter {

// Fills in function.basic_blocks.
void find_basic_blocks(Function& function);

}  // namespace interpreter
