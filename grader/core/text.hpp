#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

using Lines = std::vector<std::string>;

__attribute__((format(printf, 1, 2))) std::string format(const char* pattern, ...);

// Splits at any of `separators`, and drops empty pieces.
Lines split(std::string_view text, std::string_view separators = " \t");

// Keeps empty lines. Takes LF, CR LF or CR, and drops a byte-order mark.
Lines split_lines(std::string_view text);

std::string join(const Lines& pieces, std::string_view separator);
std::string trim(std::string_view text);
std::string lower_case(std::string text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string indent(std::string_view text, std::string_view prefix);
std::string shell_quote(const std::string& word);

// Breaks long lines at spaces. Lines that start with a space are drawings or commands, and stay whole.
std::string wrap(std::string_view text, std::size_t width);

// The first lines of what a student's program or its compiler printed, without terminal control codes.
std::string excerpt(std::string_view text, std::size_t most_lines);

// Rounded to three digits, but never with an exponent: "0.0123", "12.3", "12345".
std::string three_digits(double value);

std::optional<double> parse_number(const std::string& text);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline bool starts_with(std::string_view text, std::string_view start) {
    return text.substr(0, start.size()) == start;
}

bool is_listed(const Lines& list, std::string_view item);

inline Lines operator+(Lines first, const Lines& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}
