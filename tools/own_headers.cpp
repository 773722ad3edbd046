// For `make submit`: prints the paths of the student's own headers that a file includes.
//
//   own_headers EXERCISE FILE
#include <cstdio>
#include <filesystem>

#include "grader/building/includes.hpp"

int main(int argc, char** argv) {
    try {
        const Lines arguments(argv + 1, argv + argc);
        for (const std::string& header : own_headers(arguments.at(0), arguments.at(1))) {
            std::puts((std::filesystem::path(arguments[1]).parent_path() / header).c_str());
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
