// What can be known of a function's registers without running it, as the compiler knows it.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace interpreter {

struct Values {
    explicit Values(const Function& function);

    // By register.
    std::vector<const Instruction*> source;  // the instruction that writes it, if there is only one
    std::vector<const Instruction*> user;    // likewise, that reads it
    std::vector<bool> is_data;               // it depends on something that was loaded
    std::vector<bool> varies;                // between the lanes of a warp
    std::vector<int> alignment;              // a power of two that always divides it, up to 16

    std::vector<bool> may_be_divergent;  // by basic block: it may run with only some of the warp's lanes
};

}  // namespace interpreter
