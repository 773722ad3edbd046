// Reads the reports of compute-sanitizer, ASan and UBSan. No other file reads their words.
#pragma once

#include "grader/core/protocol.hpp"

std::vector<Finding> read_sanitizer_reports(const std::string& printed);

// Why compute-sanitizer did not see the whole run. Empty if it did.
std::string read_sanitizer_obstacle(const std::string& printed);
