// For `make submit`: prints the paths of the student's own headers that a file includes.
//
//   grader headers EXERCISE FILE
#include <cstdio>
#include <filesystem>

#include "grader/building/includes.hpp"
#include "grader/commands/command.hpp"

namespace {

const bool has_headers = register_command("headers", [](const Lines& arguments) {
    for (const std::string& header : own_headers(arguments.at(0), arguments.at(1))) {
        std::puts((std::filesystem::path(arguments[1]).parent_path() / header).c_str());
    }
    return 0;
});

}  // namespace
