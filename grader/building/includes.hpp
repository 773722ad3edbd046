// Which headers belong to a source file.
#pragma once

#include "grader/core/text.hpp"

// The files that `path` includes from its own folder or below, directly or not, by their paths from there. It
// reads every #include line, whatever #if surrounds it. `left_out` is neither listed nor followed.
Lines included_beside(const std::string& path, const Lines& left_out = {});

// Of those, the student's own. The lab's headers are always taken from the lab.
Lines own_headers(const std::string& exercise, const std::string& path);
