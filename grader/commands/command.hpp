// What the grader's subcommands share. Each takes the Makefile's variables from the environment.
#pragma once

#include <map>

#include "grader/core/text.hpp"

// Exit codes besides 0.
constexpr int WRONG_WORK = 1, WRONG_INPUT = 2, NOT_POSSIBLE = 3;

// Gets the words after its name. std::invalid_argument means WRONG_INPUT, and any other exception
// NOT_POSSIBLE.
using Subcommand = int (*)(const Lines& arguments);

inline std::map<std::string, Subcommand>& commands() {
    static std::map<std::string, Subcommand> all;
    return all;
}

inline bool register_command(const std::string& name, Subcommand command) {
    return commands().emplace(name, command).second;
}

// An empty value means the default.
std::string variable(const char* name, const std::string& usual = "");

// Runs make, which shows its own output. Returns whether it succeeded.
bool run_make(const Lines& words);

struct Backend {
    bool is_gpu = false;
    std::string facts{};  // what the GPU's probe printed, if it had to run

    // The variant of the build that grades on it.
    std::string grading_variant() const { return is_gpu ? "gpu" : "checked"; }
};

// That of BACKEND=. Else the GPU where one can be used, and the emulator where not, after saying why unless
// `is_quiet`.
Backend choose_backend(bool is_quiet = false);
