#include "grader/core/case.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace {

constexpr std::size_t MOST_DIGITS = 9, MOST_SEED_DIGITS = 18;

bool is_count(const std::string& text, std::size_t most_digits) {
    return !text.empty() && text.size() <= most_digits &&
           text.find_first_not_of("0123456789") == std::string::npos;
}

// Empty unless all the pieces are whole numbers.
std::vector<int> parse_counts(const Lines& pieces) {
    std::vector<int> counts;
    for (const std::string& piece : pieces) {
        if (!is_count(piece, MOST_DIGITS)) return {};
        counts.push_back(std::stoi(piece));
    }
    return counts;
}

std::string spell_all(const Case& input, const std::vector<Parameter>& list, std::size_t at_least,
                      const char* filler, const char* separator) {
    Lines values(std::max(list.size(), at_least), filler);
    for (std::size_t i = 0; i < list.size(); ++i) values[i] = std::to_string(input[list[i].name]);
    return join(values, separator);
}

}  // namespace

int Case::operator[](const std::string& name) const {
    const auto found = parameters.find(name);
    if (found == parameters.end()) throw std::logic_error("the case has no parameter '" + name + "'");
    return found->second;
}

Case Case::with(const std::string& name, int value) const {
    Case changed = *this;
    changed.parameters[name] = value;
    return changed;
}

bool Case::operator<(const Case& other) const {
    return std::tie(pattern, parameters, seed) < std::tie(other.pattern, other.parameters, other.seed);
}

std::vector<Parameter> Parameters::all() const {
    std::vector<Parameter> both = options;
    both.insert(both.end(), sizes.begin(), sizes.end());
    return both;
}

bool Parameters::has(const std::string& name) const {
    const std::vector<Parameter> both = all();
    return std::any_of(both.begin(), both.end(), [&](const Parameter& one) { return one.name == name; });
}

std::string Parameters::spell(const Case& input) const {
    return spell_all(input, sizes, 2, "1", "x") + "@" + spell_all(input, options, 1, "0", "@");
}

std::string Parameters::id(const Case& input) const {
    return input.pattern + ":" + spell(input) + ":" + std::to_string(input.seed);
}

Case Parameters::parse(const std::string& id) const {
    const Lines parts = split(id, ":@");
    if (parts.size() == 3 + std::max<std::size_t>(options.size(), 1) &&
        is_count(parts.back(), MOST_SEED_DIGITS)) {
        const std::vector<int> sides = parse_counts(split(parts[1], "x"));
        const std::vector<int> values = parse_counts({parts.begin() + 2, parts.end() - 1});
        if (sides.size() == std::max<std::size_t>(sizes.size(), 2) && !values.empty()) {
            Case input{parts[0], {}, std::stoull(parts.back())};
            for (std::size_t i = 0; i < sizes.size(); ++i) input.parameters[sizes[i].name] = sides[i];
            for (std::size_t i = 0; i < options.size(); ++i) input.parameters[options[i].name] = values[i];
            return input;
        }
    }
    throw std::invalid_argument("'" + id +
                                "' is not a case. Copy one from a report, such as CASE=noise:37x21@5:1234");
}

std::optional<Case> Parameters::with_sizes(Case input, const std::string& text) const {
    const std::vector<int> sides = parse_counts(split(text, "x"));
    if (sides.size() != sizes.size()) return std::nullopt;
    for (std::size_t i = 0; i < sizes.size(); ++i) input.parameters[sizes[i].name] = sides[i];
    return input;
}

std::optional<std::pair<int, int>> parse_size(const std::string& text) {
    const std::vector<int> sides = parse_counts(split(text, "x"));
    if (sides.size() != 2) return std::nullopt;
    return std::pair(sides[0], sides[1]);
}
