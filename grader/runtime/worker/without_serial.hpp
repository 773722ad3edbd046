// A student may call the serial code to check a result, but the result must not come from there. So such a
// file gets a second worker, in which those calls do nothing. The student's check then fails, and may throw
// or end the program. That counts as a return.
#pragma once

#include <functional>

// Returns whether `student` was cut short in that way. In any other worker it just calls it.
bool call_until_self_check_fails(const std::function<void()>& student);
