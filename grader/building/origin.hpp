// Where a submission comes from, and so how far it is trusted.
#pragma once

#include "grader/building/harness.hpp"

// What a class was graded by.
struct ClassTerms {
    std::string rubric, exercises, seed;
};

class Origin {
public:
    explicit Origin(const std::string& submission);

    bool is_in_a_class() const { return !class_folder_.empty(); }

    // For a submission in a class's folder. A rubric or exercises that are not empty were typed, and stay.
    ClassTerms class_terms(const std::string& rubric, const std::string& exercises) const;

    // Code from outside the lab's folder gets the sandbox wherever one works, and a class's code gets it or
    // throws MachineFault. SANDBOX=off waives both. Returns a note where code from outside runs without one.
    std::string confine(Harness& harness) const;

    // For a tool that cannot work inside the sandbox. Throws std::invalid_argument for a class's code.
    void refuse_a_class(const std::string& command) const;

private:
    bool is_trusted_ = false;
    std::string class_folder_;
};
