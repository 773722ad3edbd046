// nvcc decides what is CUDA, also where the emulator runs it.
#pragma once

#include <functional>

#include "grader/process/process.hpp"

// Runs nvcc on `source`, as far as `phase` says.
using AskNvcc = std::function<Finished(const std::string& phase, const std::string& source)>;

// Compiles for the emulator with nvcc beside it. What nvcc rejects fails with its message. For what only the
// emulator rejects, it throws the MachineFault of a limit. An nvcc that does not work has no say.
Finished compile_validated(const std::function<Finished()>& emulate, const AskNvcc& nvcc,
                           const std::string& source);
