// How the emulator reports what went wrong.
#pragma once

#include <string>

#include "emu/control.h"
#include "emu/runtime_api.h"

namespace emu {

// Records the error for cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);

// "file:line" of the student's code at `pc`, or of its innermost frame on the stack. Only the checked
// build can tell; the plain one returns nothing.
std::string source_line(void* pc);
std::string current_source_line();

// A mistake of the student's code. The first carries on, as compute-sanitizer does; the second exits.
void report_fault(const std::string& message, Fault::Kind kind = Fault::MemoryError);
[[noreturn]] void die_of_fault(const std::string& message, Fault::Kind kind = Fault::MemoryError);

// Something valid that the emulator cannot do.
[[noreturn]] void die_of_limit(const std::string& message);

}  // namespace emu
