// The grader: one program, with a subcommand for each file of this folder. The Makefile runs it from the
// lab's top.
#include <cstdio>
#include <cstdlib>

#include "grader/commands/command.hpp"
#include "grader/process/process.hpp"

std::string variable(const char* name, const std::string& usual) {
    const char* value = std::getenv(name);
    return value == nullptr || *value == 0 ? usual : value;
}

bool run_make(const Lines& words) {
    std::string command = "make -s";
    for (const std::string& word : words) command += " " + shell_quote(word);
    std::fflush(stdout);
    // NOLINTNEXTLINE(bugprone-command-processor): make needs the terminal, and the jobs of the make above
    return std::system(command.c_str()) == 0;
}

Backend choose_backend(bool is_quiet) {
    const auto emulator = [&](const std::string& reason) {
        if (!is_quiet) std::fprintf(stderr, "%s the emulator runs the CUDA code.\n", reason.c_str());
        return Backend{};
    };
    if (const std::string chosen = variable("BACKEND"); !chosen.empty()) return {chosen == "gpu"};
    if (variable("NVCC_PATH").empty()) return emulator("There is no nvcc here, so");
    if (!contains(run_command({"nvidia-smi", "-L"}).output, "GPU ")) {
        return emulator("There is no GPU here, so");
    }
    // NOLINTNEXTLINE(bugprone-command-processor): as above, but standard output is the answer's
    if (std::system("make -s build/gpu/doctor >&2") != 0) return emulator("So");
    const Finished probe = run_command({"build/gpu/doctor", "--facts"});
    return probe.ending.succeeded() ? Backend{true, probe.output} : emulator(probe.output + "So");
}

namespace {

const bool has_backend = register_command("backend", [](const Lines& /*arguments*/) {
    return std::puts(choose_backend().is_gpu ? "gpu" : "cpu") < 0 ? NOT_POSSIBLE : 0;
});

}  // namespace

int main(int argc, char** argv) {
    try {
        Lines names;
        for (const auto& [name, command] : commands()) {
            if (argc > 1 && name == argv[1]) return command({argv + 2, argv + argc});
            names.push_back(name);
        }
        std::printf("`make help` lists the targets that run this program. Its subcommands: %s\n",
                    join(names, ", ").c_str());
        return argc > 1 ? WRONG_INPUT : 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? WRONG_INPUT : NOT_POSSIBLE;
    }
}
