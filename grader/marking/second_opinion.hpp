// Compilers have faults too. A right kernel that nvcc has built wrongly must not get a zero.
#pragma once

#include "grader/marking/checking.hpp"

// The compiler is suspect where a result on the GPU is wrong every time, while an unoptimised build and the
// emulator are both right and clean. Returns the verdicts on the unoptimised build then, and else nothing.
std::optional<Verdicts> seek_second_opinion(const Session& session, const Criteria& criteria,
                                            const Verdicts& verdicts);
