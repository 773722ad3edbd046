// Looks for a finished result among the bytes that the host uploaded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grader/core/shape.hpp"

// True when every row of every result is in `uploaded`, and the inputs do not account for that: a maximum,
// for one, is always among the values that went up.
bool was_uploaded(const std::vector<std::string_view>& results, const std::vector<Shape>& shapes,
                  std::string_view uploaded, const std::vector<std::string>& inputs);
