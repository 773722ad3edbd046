// What the checkers of memory and threads have found in a student's code.
#pragma once

#include "grader/core/exercise.hpp"

// Keeps one finding of each kind for each line, and only the first few.
class Findings {
public:
    void add(const std::vector<Finding>& more);

    bool has(Finding::Kind kind) const;
    bool has_faults() const { return !faults().empty(); }

    // Those that fail a criterion, and those that a GPU lets pass.
    Hints faults() const;
    Lines warnings() const;

private:
    std::vector<Finding> all_;
};
