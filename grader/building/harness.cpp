#include "grader/building/harness.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "grader/rubric/ini.hpp"
#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

constexpr std::size_t COMPILER_LINES = 14;

Lines operator+(Lines first, const Lines& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// From the first error on: warnings before it would only bury it.
std::string first_errors(const std::string& output) {
    const std::size_t error = std::min(
        {output.find("error"), output.find("undefined reference"), output.find("multiple definition")});
    const std::size_t line = error == std::string::npos ? error : output.rfind('\n', error);
    return excerpt(line == std::string::npos ? output : output.substr(line + 1), COMPILER_LINES);
}

// The instructor's environment may hold secrets. These are what compilers and the driver need.
bool is_passed_on(const std::string& variable) {
    return is_listed({"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH"}, variable) ||
           starts_with(variable, "CUDA_") || starts_with(variable, "NVIDIA_") ||
           starts_with(variable, "NVCC_");
}

}  // namespace

Harness::Harness(std::string folder) : folder_(std::move(folder)) {
    const IniSection settings = read_ini(folder_ + "/harness.ini")[0];
    on_gpu_ = settings.text("variant") == "gpu";
    sanitizer_ = settings.text("sanitizer");
    srun_ = settings.text("srun");
    compile_ = split(settings.text("compile"));
    link_ = split(settings.text("link"));
    libraries_ = split(settings.text("libraries"));
    visible_ = split(settings.text("visible"));
}

void Harness::use_sandbox(Lines hidden) {
    sandboxed_ = true;
    hidden_ = std::move(hidden);
    hidden_.emplace_back(".");
    if (const char* home = std::getenv("HOME")) hidden_.emplace_back(home);

    const ScratchFolder scratch;
    const Finished trial = run_command(confine({"true"}, *exercises()[0], scratch));
    if (!trial.ending.succeeded()) {
        throw MachineFault(
            "No sandbox is possible here: " + excerpt(trial.output, 2) +
            "\nInstall bubblewrap, or have user namespaces allowed. To run students' code with all your own "
            "rights instead, add SANDBOX=off.");
    }
}

Lines Harness::confine(const Lines& command, const Exercise& exercise, const ScratchFolder& scratch,
                       bool may_write) const {
    if (!sandboxed_) return may_write ? Lines{"env", "TMPDIR=" + scratch.path()} + command : command;

    // In the order of their paths, so that what lies deeper is mounted later, and wins.
    std::map<std::string, Lines> mounts = {{"/tmp", {"--size", "268435456", "--tmpfs", "/tmp"}}};
    const auto show = [&](const fs::path& path, const char* how = "--ro-bind-try") {
        const std::string absolute = fs::absolute(path).lexically_normal();
        mounts[absolute] = {how, absolute, absolute};
    };
    for (const char* path :
         {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/sys", "/etc/alternatives", "/etc/ld.so.cache"}) {
        show(path);
    }
    for (const std::string& path : visible_) show(path);
    for (const std::string& path : hidden_) {
        const std::string real = fs::weakly_canonical(path);
        if (real != "/" && real != "/tmp" && fs::is_directory(real)) {
            mounts[real] = {"--size", "1048576", "--tmpfs", real};
        }
        if (fs::is_regular_file(real)) mounts[real] = {"--ro-bind", "/dev/null", real};
    }
    for (const auto& entry : fs::directory_iterator("starter/" + exercise.facts.name)) {
        if (entry.path().extension() == ".hpp") show(entry.path());
    }
    show(folder_ + "/harness/" + exercise.facts.name + ".a");
    show(probe());
    show(scratch.path(), may_write ? "--bind" : "--ro-bind");
    for (const auto& entry : fs::directory_iterator("/dev")) {
        if (on_gpu_ && starts_with(entry.path().filename().string(), "nvidia")) {
            show(entry.path(), "--dev-bind");
        }
    }

    Lines sandbox = {"bwrap",         "--unshare-all", "--die-with-parent",
                     "--new-session", "--cap-drop",    "ALL",
                     "--proc",        "/proc",         "--dev",
                     "/dev"};
    for (const auto& [path, words] : mounts) sandbox = sandbox + words;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string variable(*entry, std::strcspn(*entry, "="));
        if (!is_passed_on(variable)) sandbox = sandbox + Lines{"--unsetenv", variable};
    }
    return sandbox + Lines{"--chdir", fs::current_path(), "--"} + command;
}

Finished Harness::compile_and_link(const Exercise& exercise, const std::string& source,
                                   const ScratchFolder& scratch, const Limits& limits, bool link) const {
    const auto run = [&](const Lines& command) {
        return run_command(confine(Lines{"env", "LC_ALL=C"} + command, exercise, scratch, true), limits);
    };
    write_file(scratch / exercise.file(), source);
    Finished compiled = run(compile_ + Lines{"-Istarter/" + exercise.facts.name, "-c",
                                             scratch / exercise.file(), "-o", scratch / "student.o"});
    if (!compiled.ending.succeeded() || !link) return compiled;
    const std::string archive = folder_ + "/harness/" + exercise.facts.name + ".a";
    return run(link_ +
               Lines{scratch / "student.o", "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", "-o",
                     scratch / "worker"} +
               libraries_);
}

std::string Harness::build(const Exercise& exercise, const std::string& source, const ScratchFolder& scratch,
                           const Limits& limits) const {
    if (starts_with(source, "\xFF\xFE") || starts_with(source, "\xFE\xFF")) {
        return exercise.file() + " is saved as UTF-16, which compilers cannot read. Save it as UTF-8.";
    }
    const Finished built = compile_and_link(exercise, source, scratch, limits, true);
    if (built.ending.succeeded()) return "";
    if (!on_gpu_) check_emulator_limit(built.output);

    // A full disk or a broken toolkit must not cost marks, so the tools prove themselves on a file of ours.
    const ScratchFolder control_scratch;
    const Finished control = compile_and_link(exercise, "#include \"" + exercise.facts.name + ".hpp\"\n",
                                              control_scratch, {}, false);
    if (!control.ending.succeeded() || contains(built.output, "No space left on device") ||
        contains(built.output, "ld: cannot find")) {
        throw MachineFault("The compiler does not work on this machine:\n" +
                           first_errors(control.ending.succeeded() ? built.output : control.output));
    }
    if (built.ending.kind != Ending::Exited) {
        return "The build of " + exercise.file() + " " + built.ending.describe(limits) + ".";
    }
    return exercise.file() + " does not compile:\n" +
           indent(first_errors(replace_all(built.output, scratch.path() + "/", "")), "  ");
}

Lines with_worker_environment(Lines command) {
    command.insert(command.begin(), {"env", "CUDA_MODULE_LOADING=EAGER"});
    return command;
}

void check_emulator_limit(const std::string& output) {
    const std::size_t at = output.find("\nemulator limit: ");
    if (at != std::string::npos) {
        throw MachineFault(excerpt(output.substr(at + 1, output.find('\n', at + 1) - at), 1));
    }
}
