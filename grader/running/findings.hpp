// What the checkers of memory and threads have found in a student's code.
#pragma once

#include "grader/core/exercise.hpp"

Hint hint_of(const Finding& finding);

// Keeps one finding of each kind for each line, and only the first few. Clues stay with their call.
class Findings {
public:
    // `input` describes the case on which they were found, if that is known.
    void add(const std::vector<Finding>& more, const std::string& input = "");
    void confirm(const Finding& clue) { all_.push_back({clue, ""}); }  // as a fault
    void forget(Finding::Kind kind);

    bool has(Finding::Kind kind) const;
    bool has_faults() const { return !faults().empty(); }

    // Reads of memory that nothing wrote fail, unless they are known not to reach the result.
    bool unwritten_is_harmless = false;

    // Those that fail a criterion, and those that a GPU lets pass. Of the faults only the kind is told from
    // which the others may follow.
    Hints faults() const;
    Lines warnings() const;
    std::optional<Finding> first_fault() const;

    // Without a read of unwritten memory, which takes no blame until it is known to matter.
    Hints sure_faults() const;
    bool has_sure_faults() const { return !sure_faults().empty(); }

    // For a wrong result: what may have caused it, or the race that was found. An index that leaves its row
    // of an array lands in another thread's cell.
    Hints undefined_behaviour() const;

private:
    struct Kept : Finding {
        std::string input;
    };

    bool is_a_fault(const Finding& finding) const;
    std::vector<Kept> telling() const;

    std::vector<Kept> all_;
};
