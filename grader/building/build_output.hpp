// Turns what a compiler or linker printed into a fault. No other file reads their words.
#pragma once

#include "grader/process/process.hpp"

Fault read_failed_build(const Finished& step, const std::string& file, const Limits& limits);
