#include "grader/core/exercise.hpp"

#include <cinttypes>

std::string Case::id() const {
    return format("%s:%dx%d@%d:%" PRIu64, pattern.c_str(), width, height, radius, seed);
}

Case Case::parse(const std::string& id) {
    const Lines parts = split(id, ":@");
    const auto size = parts.size() == 4 ? parse_size(parts[1]) : std::nullopt;
    const auto is_count = [](const std::string& text) {
        return text.size() < 19 && text.find_first_not_of("0123456789") == std::string::npos;
    };
    if (!size || !is_count(parts[2]) || !is_count(parts[3]) || std::stoll(parts[2]) > MAX_RADIUS) {
        throw std::invalid_argument(
            "'" + id + "' is not a case. Copy one from a report, such as CASE=noise:37x21@5:1234");
    }
    return {parts[0], size->first, size->second, std::stoi(parts[2]), std::stoull(parts[3])};
}

std::string Exercise::describe(const Case& input) const {
    std::string text = facts.allows_any_width ? format("length %d", input.width)
                                              : format("%dx%d", input.width, input.height);
    if (!facts.radius_name.empty()) text += format(", %s %d", facts.radius_name.c_str(), input.radius);
    return text + " (" + input.pattern + ")";
}

std::vector<const Exercise*>& exercises() {
    static std::vector<const Exercise*> all;
    return all;
}

const Exercise& find_exercise(const std::string& name) {
    Lines names;
    for (const Exercise* exercise : exercises()) {
        if (exercise->facts.name == name) return *exercise;
        names.push_back(exercise->facts.name);
    }
    throw std::invalid_argument("there is no exercise '" + name + "'. Choose from: " + join(names, ", "));
}

std::optional<std::pair<int, int>> parse_size(const std::string& text) {
    constexpr std::size_t MOST_DIGITS = 9;
    const Lines sides = split(text, "x");
    if (sides.size() != 2 || text.find_first_not_of("0123456789x") != std::string::npos ||
        sides[0].size() > MOST_DIGITS || sides[1].size() > MOST_DIGITS) {
        return std::nullopt;
    }
    return std::pair(std::stoi(sides[0]), std::stoi(sides[1]));
}
