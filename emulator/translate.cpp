// Turns preprocessed CUDA (standard input) into C++ (standard output) with the same line numbers.
// It rewrites the three things that macros cannot: launches, __global__ and __shared__.
#include <cctype>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

// A word, a literal or one punctuation mark. `gap` is the space, comments and directives before it.
struct Token {
    std::string gap, text;
    bool in_system_header = false;
};
using Tokens = std::vector<Token>;

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter < 0;
}

bool is_name(const Token& token) {
    const std::string& text = token.text;
    return !text.empty() && is_word_letter(text[0]) && text != "else" && text != "return" && text != "do";
}

std::size_t end_of_token(std::string_view source, std::size_t at) {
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

Tokens split(std::string_view source) {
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

int nesting(const Token& token) {
    const std::string& text = token.text;
    if (text == "(" || text == "[" || text == "{") return 1;
    return text == ")" || text == "]" || text == "}" ? -1 : 0;
}

// The partner of the bracket at `at`, looking forwards (step 1) or backwards (step -1).
std::size_t partner(const Tokens& tokens, std::size_t at, int step) {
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

bool is_triple(const Tokens& tokens, std::size_t at, const char* mark) {
    return at + 2 < tokens.size() && tokens[at].text == mark && tokens[at + 1].text == mark &&
           tokens[at + 2].text == mark;
}

// Where the expression that names the kernel starts: `ns::kernel<4>`, `table[i]`, `(*pointer)`.
std::size_t start_of_kernel(const Tokens& tokens, std::size_t end) {
    std::size_t at = end - 1;
    if (tokens.at(at).text == ")") return partner(tokens, at, -1);
    while (tokens.at(at).text == ">" || tokens.at(at).text == "]") at = partner(tokens, at, -1) - 1;
    const std::string& before = tokens.at(at - 1).text;
    if (before != "::" && before != "." && before != "->") return at;
    return is_name(tokens.at(at - 2)) || tokens.at(at - 2).text == ">" ? start_of_kernel(tokens, at - 1)
                                                                       : at - 1;
}

void rewrite_launch(Tokens& tokens, std::size_t open) {
    std::size_t close = open + 3;
    while (!is_triple(tokens, close, ">") || tokens.at(close + 3).text == ">") {
        close = (nesting(tokens.at(close)) > 0 ? partner(tokens, close, 1) : close) + 1;
    }
    std::string kernel;
    for (std::size_t i = start_of_kernel(tokens, open); i < open; ++i) {
        kernel += (tokens[i].gap.empty() ? "" : " ") + tokens[i].text;
        tokens[i].text.clear();
    }
    tokens[open].text = "::emu::launcher([&](auto emu_find) -> decltype(emu_find(" + kernel +
                        ")) { return emu_find(" + kernel + "); }, [=](auto... emu_arguments) { " + kernel +
                        "(emu_arguments...); }, ::emu::Config(";
    tokens[close].text = "))";
    for (const std::size_t i : {open + 1, open + 2, close + 1, close + 2}) tokens[i].text.clear();
}

void rewrite_global(Tokens& tokens, std::size_t at) {
    tokens[at].text.clear();
    while (tokens.at(at).text != "{" && tokens[at].text != ";") {
        at = (nesting(tokens[at]) > 0 ? partner(tokens, at, 1) : at) + 1;
    }
    if (tokens[at].text == "{") tokens.at(at + 1).gap.insert(0, " ::emu::enter_kernel(__func__); ");
}

// `__shared__ float a[8], b;` becomes a typedef of each declarator, and a reference to the emulator's memory.
void rewrite_shared(Tokens& tokens, std::size_t keyword) {
    std::size_t first = keyword;
    while (tokens.at(first - 1).text != ";" && tokens[first - 1].text != ":" &&
           tokens[first - 1].text != "{" && tokens[first - 1].text != "}") {
        --first;
    }

    bool dynamic = false;
    std::vector<std::size_t> names(1);
    std::size_t at = first;
    for (; tokens.at(at).text != ";"; ++at) {
        std::string& text = tokens[at].text;
        dynamic |= text == "extern";
        if (text == "extern" || text == "static" || text == "__shared__") {
            text.clear();
        } else if (text == "alignas" ||
                   text == "__attribute__") {  // the emulator's memory is aligned for anything
            for (const std::size_t end = partner(tokens, at + 1, 1); at < end; ++at) tokens[at].text.clear();
            tokens[at].text.clear();
        } else if (text == "[" || text == "<" || text == "{" ||
                   (text == "(" && tokens[at - 1].text == "decltype")) {
            at = partner(tokens, at, 1);
        } else if (text == ",") {
            names.emplace_back();
        } else if (is_name(tokens[at])) {
            names.back() = at;
        }
    }
    tokens[first].gap += "typedef ";
    for (const std::size_t position : names) {
        const std::string name = tokens[position].text;
        const std::string type = tokens[position].text = "emu_shared_" + std::to_string(position);
        const std::string memory = dynamic
                                       ? "::emu::dynamic_shared_memory()"
                                       : "::emu::new_shared_variable(sizeof(" + type + "), \"" + name + "\")";
        std::string& after = tokens.at(at + 1).gap;
        if (!dynamic) {
            after.insert(0, " [[maybe_unused]] const bool " + type + "_used = ::emu::use_shared_variable(&" +
                                name + ");");
        }
        after.insert(0, " [[maybe_unused]] static " + type + "& " + name + " = *static_cast<" + type + "*>(" +
                            memory + ");");
    }
}

void rewrite(Tokens& tokens, std::size_t at) {
    const Token& token = tokens[at];
    if (token.text == "__global__") {
        rewrite_global(tokens, at);
    } else if (token.text == "__shared__") {
        rewrite_shared(tokens, at);
    } else if (is_triple(tokens, at, "<") && tokens.at(at - 1).text != "operator") {
        rewrite_launch(tokens, at);
    } else if ((token.text == "asm" || token.text == "__asm__") && !token.in_system_header) {
        tokens[at].text = "inline_PTX_assembly; asm";  // an undeclared name, which limits.txt knows
    }
}

}  // namespace

int main() {
    std::string source;
    char buffer[1 << 16];
    while (const std::size_t got = std::fread(buffer, 1, sizeof buffer, stdin)) source.append(buffer, got);

    Tokens tokens = split(source);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        try {
            rewrite(tokens, at);
        } catch (const std::out_of_range&) {
            continue;  // unbalanced source: left as it is, for the compiler to explain with its line
        }
    }
    for (const Token& token : tokens) {
        std::fwrite(token.gap.data(), 1, token.gap.size(), stdout);
        std::fwrite(token.text.data(), 1, token.text.size(), stdout);
    }
    return std::fflush(stdout) == 0 ? 0 : 1;
}
