#include "grader/process/sandbox.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>

namespace fs = std::filesystem;

namespace {

// The instructor's environment may hold secrets. These are what compilers and the driver need.
bool is_passed_on(const std::string& variable) {
    return is_listed({"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH"}, variable) ||
           starts_with(variable, "CUDA_") || starts_with(variable, "NVIDIA_") ||
           starts_with(variable, "NVCC_");
}

}  // namespace

Lines Sandbox::confine(const Lines& command, const Lines& shown, const ScratchFolder& scratch,
                       bool may_write) const {
    if (!uses_bubblewrap) return may_write ? Lines{"env", "TMPDIR=" + scratch.path()} + command : command;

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
    for (const std::string& path : visible + shown) show(path);
    for (const std::string& path : hidden) {
        const std::string real = fs::weakly_canonical(path);
        if (real != "/" && real != "/tmp" && fs::is_directory(real)) {
            mounts[real] = {"--size", "1048576", "--tmpfs", real};
        }
        if (fs::is_regular_file(real)) mounts[real] = {"--ro-bind", "/dev/null", real};
    }
    show(scratch.path(), may_write ? "--bind" : "--ro-bind");
    for (const auto& entry : fs::directory_iterator("/dev")) {
        if (shows_gpu && starts_with(entry.path().filename().string(), "nvidia")) {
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
