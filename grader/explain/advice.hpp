// The few things that are most worth fixing.
#pragma once

#include "grader/explain/suspects.hpp"

constexpr std::size_t MOST_FINDINGS = 3;
constexpr const char* TOO_MUCH_WORK = "too-much-work";  // the cause where a level needs another algorithm

struct Advice {
    std::string cause;
    Place place;
    double saving_ms = 0;
    std::string
        text;  // what was counted and where, what it costs, the idea, and where the handout teaches it
};

// The level that comes next, and how many times as fast it needs the kernels to be.
struct Goal {
    std::string level;
    double factor = 1;
};

// At most three, costliest first. Without `aims_higher`, the design is taken to be good enough.
std::vector<Advice> advise(const Counted& counted, const std::string& exercise, bool aims_higher,
                           const std::optional<Goal>& goal);
