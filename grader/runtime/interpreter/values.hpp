// What can be known of a function's registers without running it, as the compiler knows it.
#pragma once

#include "grader/runtime/interpreter/ptx.hpp"

namespace interpreter {

struct Values {
    explicit Values(const Function& function);

    std::vector<const Instruction*>
        source;  // the one instruction that writes the register, if there is just one
    std::vector<const Instruction*> user;  // likewise, that reads it
    std::vector<bool> is_data;             // it depends on something that was loaded
    std::vector<bool> varies;              // between the lanes of a warp
    std::vector<int> alignment;            // a power of two that always divides it, up to 16
    std::vector<bool> may_be_parted;       // by stretch: some lanes of the warp may be elsewhere
};

}  // namespace interpreter
