#include "grader/core/text.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

std::string format(const char* pattern, ...) {
    std::va_list arguments;
    va_start(arguments, pattern);
    char* buffer = nullptr;
    const int length = vasprintf(&buffer, pattern, arguments);
    va_end(arguments);
    if (length < 0) throw std::bad_alloc();
    std::string text(buffer, length);
    std::free(buffer);
    return text;
}

Lines split(std::string_view text, std::string_view separators) {
    Lines pieces;
    for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, at);
        pieces.emplace_back(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
    }
    return pieces;
}

Lines split_lines(std::string_view text) {
    if (starts_with(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
    Lines lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
    }
    return lines;
}

std::string join(const Lines& pieces, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < pieces.size(); ++i) text.append(i == 0 ? "" : separator).append(pieces[i]);
    return text;
}

std::string trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first));
}

std::string lower_case(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string indent(std::string_view text, std::string_view prefix) {
    Lines lines = split_lines(text);
    for (std::string& line : lines) line.insert(0, line.empty() ? "" : prefix);
    return join(lines, "\n");
}

std::string shell_quote(const std::string& word) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains("/._-+:@", std::string(1, static_cast<char>(letter)));
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
    return "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string wrap(std::string_view text, std::size_t width) {
    Lines lines = split_lines(text);
    for (std::string& line : lines) {
        for (std::size_t start = 0; line[0] != ' ' && line.size() - start > width;) {
            const std::size_t space = line.rfind(' ', start + width);
            if (space == std::string::npos || space < start) break;
            line[space] = '\n';
            start = space + 1;
        }
    }
    return join(lines, "\n");
}

std::string excerpt(std::string_view text, std::size_t most_lines) {
    constexpr std::size_t LONGEST_LINE = 400;
    Lines lines = split_lines(text.substr(0, (most_lines + 1) * LONGEST_LINE * 4));
    if (lines.size() > most_lines) {
        lines.resize(most_lines);
        lines.emplace_back("...");
    }
    for (std::string& line : lines) {
        line.resize(std::min(line.size(), LONGEST_LINE));
        std::replace_if(
            line.begin(), line.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
    }
    return join(lines, "\n");
}

std::string three_digits(double value) {
    const double size = std::abs(value);
    return format(size >= 99.95 ? "%.0f" : size >= 1e-4 || size == 0 ? "%.3g" : "%.6f", value);
}

std::optional<double> parse_number(const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != 0 || !std::isfinite(value)) return std::nullopt;
    return value;
}

bool is_listed(const Lines& list, std::string_view item) {
    return std::find(list.begin(), list.end(), item) != list.end();
}
