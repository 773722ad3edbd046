// Turns preprocessed CUDA (standard input) into C++ (standard output) with the same line numbers.
// It rewrites what macros cannot: launches, kernels, and the variables in shared and device memory.
#include <cstdio>
#include <stdexcept>

#include "grader/runtime/emulator/tokens.hpp"

namespace {

bool has_unknown_symbols = false;  // such as templates, which have no one address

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
                        ")) { return emu_find(" + kernel + "); }, [=](auto&&... emu_arguments) { " + kernel +
                        "(emu_arguments...); }, ::emu::Config(";
    tokens[close].text = "))";
    for (const std::size_t i : {open + 1, open + 2, close + 1, close + 2}) tokens[i].text.clear();
}

std::size_t start_of_declaration(const Tokens& tokens, std::size_t at) {
    while (std::string_view(";:{}").find(tokens.at(at - 1).text) == std::string_view::npos ||
           tokens[at - 1].text.empty()) {
        --at;
    }
    return at;
}

// Removes a word and the parentheses after it, and returns what was within them.
std::string take_attribute(Tokens& tokens, std::size_t at) {
    const std::size_t end = partner(tokens, at + 1, 1);
    std::string arguments;
    for (std::size_t i = at; i <= end; ++i) {
        if (i > at + 1 && i < end) arguments += (tokens[i].gap.empty() ? "" : " ") + tokens[i].text;
        tokens[i].text.clear();
    }
    return arguments;
}

// `keyword` is __global__ or __launch_bounds__, whichever comes first.
void rewrite_kernel(Tokens& tokens, std::size_t keyword) {
    std::string bounds;
    std::size_t at = keyword;
    for (; tokens.at(at).text != "{" && tokens[at].text != ";"; ++at) {
        if (tokens[at].text == "__global__") tokens[at].text.clear();
        if (tokens[at].text == "__launch_bounds__") bounds = ", " + take_attribute(tokens, at);
        if (nesting(tokens[at]) > 0) at = partner(tokens, at, 1);
    }
    if (tokens[at].text != "{") return;
    tokens.at(at + 1).gap.insert(
        0, " if (::emu::enter_kernel(__func__" + bounds + ")) ::emu::stop_for_the_debugger(); ");
}

bool is_qualifier(const Token& token) {
    return token.text == "__device__" || token.text == "__constant__" || token.text == "__managed__";
}

// `__constant__ float a[8], b = 1;` is followed by a call that makes each variable known. A function only
// loses its __device__.
void rewrite_symbols(Tokens& tokens, std::size_t keyword) {
    char qualifier = 'd';
    std::vector<std::size_t> names(1);
    bool is_initialiser = false;
    std::size_t at = keyword;
    for (; tokens.at(at).text != ";"; ++at) {
        std::string& text = tokens[at].text;
        if (is_qualifier(tokens[at])) {
            if (text != "__device__") qualifier = text[2];
            text.clear();
        } else if (text == "alignas" || text == "__attribute__" || text == "decltype") {
            at = partner(tokens, at + 1, 1);
        } else if (text == "__shared__" || text == "operator" || text == "__global__" ||
                   (text == "(" && !is_initialiser)) {
            if (qualifier != 'd' || tokens.at(at + 1).text == "*") has_unknown_symbols = true;
            return;
        } else if (nesting(tokens[at]) > 0 || (text == "<" && !is_initialiser)) {
            if (text == "{" && tokens.at(partner(tokens, at, 1) + 1).text != ";" && names.back() == 0) return;
            at = partner(tokens, at, 1);
        } else if (text == "=" || text == ",") {
            is_initialiser = text == "=";
            if (!is_initialiser) names.emplace_back();
        } else if (is_name(tokens[at]) && !is_initialiser) {
            names.back() = at;
        }
    }
    for (std::size_t i = start_of_declaration(tokens, keyword); i < at; ++i) {
        if (tokens[i].text != "extern" && tokens[i].text != "template") continue;
        has_unknown_symbols = true;
        return;
    }
    for (const std::size_t position : names) {
        const std::string& name = tokens[position].text;
        tokens.at(at + 1).gap.insert(0, " [[maybe_unused]] static const bool emu_symbol_" +
                                            std::to_string(position) + " = ::emu::declare_symbol(&" + name +
                                            ", sizeof " + name + ", \"" + name + "\", '" + qualifier +
                                            "', ::std::is_const_v<decltype(" + name + ")>);");
    }
}

// `__shared__ float a[8], b;` becomes a typedef of each declarator, and a reference to the emulator's memory.
void rewrite_shared(Tokens& tokens, std::size_t keyword) {
    const std::size_t first = start_of_declaration(tokens, keyword);
    bool dynamic = false;
    std::vector<std::size_t> names(1);
    std::size_t at = first;
    for (; tokens.at(at).text != ";"; ++at) {
        std::string& text = tokens[at].text;
        dynamic |= text == "extern";
        if (text == "extern" || text == "static" || text == "__shared__" || is_qualifier(tokens[at])) {
            text.clear();
        } else if (text == "alignas" ||
                   text == "__attribute__") {  // the emulator's memory is aligned for anything
            take_attribute(tokens, at);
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
        const std::string use =
            dynamic ? "use_dynamic_shared(\"" + name + "\")" : "use_shared_variable(&" + name + ")";
        after.insert(0, " [[maybe_unused]] const bool " + type + "_used = ::emu::" + use + ";");
        after.insert(0, " [[maybe_unused]] static " + type + "& " + name + " = *static_cast<" + type + "*>(" +
                            memory + ");");
        if (dynamic) continue;
        after.insert(0, " static_assert(__builtin_constant_p(sizeof(" + type +
                            ")), \"the size of a __shared__ array must be known at compile time. "
                            "Use a constant, or an extern __shared__ array with its bytes as the launch's "
                            "third argument.\");");
    }
}

void rewrite(Tokens& tokens, std::size_t at) {
    const Token& token = tokens[at];
    if (token.text == "__global__" || token.text == "__launch_bounds__") {
        rewrite_kernel(tokens, at);
    } else if (is_qualifier(token)) {
        rewrite_symbols(tokens, at);
    } else if (token.text == "__shared__") {
        rewrite_shared(tokens, at);
    } else if (is_triple(tokens, at, "<") && tokens.at(at - 1).text != "operator") {
        rewrite_launch(tokens, at);
    } else if ((token.text == "asm" || token.text == "__asm__") && !token.in_system_header) {
        tokens[at].text =
            "static_assert(false, \"emulator_lacks inline PTX\"); asm";  // emucc knows that word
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
    if (has_unknown_symbols) {
        tokens.back().gap += "static const bool emu_symbols = ::emu::allow_unknown_symbols();\n";
    }
    for (const Token& token : tokens) {
        std::fwrite(token.gap.data(), 1, token.gap.size(), stdout);
        std::fwrite(token.text.data(), 1, token.text.size(), stdout);
    }
    return std::fflush(stdout) == 0 ? 0 : 1;
}
