// A case names one input completely, so that a report can say how to make it again.
#pragma once

#include <cstdint>
#include <map>

#include "grader/core/text.hpp"

struct Case {
    std::string pattern;  // what the input holds, such as "noise"
    std::map<std::string, int> parameters{};
    std::uint64_t seed = 0;

    // Lower seeds are the same in every grading. From here on they follow the grading's own seed.
    static constexpr std::uint64_t FIRST_DRAWN_SEED = 1000000;

    int operator[](const std::string& name) const;
    Case with(const std::string& name, int value) const;

    bool operator<(const Case& other) const;
    bool operator==(const Case& other) const { return !(*this < other) && !(other < *this); }
};

inline std::vector<Case> operator+(std::vector<Case> first, const std::vector<Case>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

struct Parameter {
    std::string name;
    int least = 0, most = 999999999;
};

// The parameters of an exercise's cases, and how they are written: the sizes joined by x, and each option
// after an @.
struct Parameters {
    std::vector<Parameter> sizes, options{};

    std::vector<Parameter> all() const;
    bool has(const std::string& name) const;

    // "37x21@5". Ids and calibration files always hold two sizes and one option, so 1 and 0 fill in.
    std::string spell(const Case& input) const;

    // "noise:37x21@5:1234", and back. Parsing throws std::invalid_argument.
    std::string id(const Case& input) const;
    Case parse(const std::string& id) const;

    // `input` with the sizes that `text` gives, as in "37x21".
    std::optional<Case> with_sizes(Case input, const std::string& text) const;
};

// "640x480"
std::optional<std::pair<int, int>> parse_size(const std::string& text);
