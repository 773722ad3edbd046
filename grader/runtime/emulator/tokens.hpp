// Preprocessed C++ as a list of tokens, from which the same text can be written again.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

// A word, a literal or one punctuation mark. `gap` is the space, comments and directives before it.
struct Token {
    std::string gap, text;
    bool in_system_header = false;
};
using Tokens = std::vector<Token>;

inline bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter < 0;
}

inline bool is_name(const Token& token) {
    const std::string& text = token.text;
    return !text.empty() && is_word_letter(text[0]) && text != "else" && text != "return" && text != "do";
}

inline std::size_t end_of_token(std::string_view source, std::size_t at) {
    const char first = source[at];
    std::size_t end = at + 1;
    if (is_word_letter(first)) {
        const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
        while (end < source.size() && (is_word_letter(source[end]) || (is_number && source[end] == '\''))) {
            ++end;
        }
        if (source.substr(end - 1, 2) != "R\"") return end;
        const std::string closing =
            ")" + std::string(source.substr(end + 1, source.find('(', end) - end - 1)) + '"';
        return std::min(source.find(closing, end), source.size() - closing.size()) + closing.size();
    }
    if (first == '"' || first == '\'') {
        while (end < source.size() && source[end] != first && source[end] != '\n') {
            end += source[end] == '\\' ? 2 : 1;
        }
        return std::min(end + 1, source.size());
    }
    return source.substr(at, 2) == "::" || source.substr(at, 2) == "->" ? at + 2 : end;
}

inline Tokens split(std::string_view source) {
    Tokens tokens(1);
    bool in_system_header = false;
    for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
        if (source[at] == '#' && (at == 0 || source[at - 1] == '\n')) {
            end = std::min(source.find('\n', at), source.size());
            const std::string_view line = source.substr(at, end - at);
            if (line.substr(0, 2) == "# ") {
                in_system_header = line.find(" 3", line.rfind('"')) != std::string_view::npos;
            }
            tokens.back().gap += line;
        } else if (std::isspace(static_cast<unsigned char>(source[at])) != 0) {
            end = at + 1;
            tokens.back().gap += source[at];
        } else {
            end = end_of_token(source, at);
            tokens.back().text = source.substr(at, end - at);
            tokens.back().in_system_header = in_system_header;
            tokens.emplace_back();
        }
    }
    return tokens;
}

inline int nesting(const Token& token) {
    const std::string& text = token.text;
    if (text == "(" || text == "[" || text == "{") return 1;
    return text == ")" || text == "]" || text == "}" ? -1 : 0;
}

// The partner of the bracket at `at`, looking forwards (step 1) or backwards (step -1).
inline std::size_t partner(const Tokens& tokens, std::size_t at, int step) {
    const bool angled = tokens[at].text == "<" || tokens[at].text == ">";
    for (int depth = 0;; at += step) {
        const Token& token = tokens.at(at);
        if (!angled) {
            depth += nesting(token);
        } else if (nesting(token) == step) {
            at = partner(tokens, at, step);
        } else {
            depth += token.text == "<" ? 1 : token.text == ">" ? -1 : 0;
        }
        if (depth == 0) return at;
    }
}
