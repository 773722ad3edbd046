// What a student's compiled file calls. The names of its symbols and its literals tell, and its comments do
// not.
#pragma once

#include "grader/building/submission.hpp"

// The linker's names of the lab's serial functions in the bytes of an object file.
Lines serial_functions_in(const std::string& object);

// The name of a call that loads GPU code at run time, or nothing.
std::string code_loader_in(const std::string& object, const Sources& sources);
