#include "grader/process/sandbox.hpp"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>

#include "grader/process/process.hpp"

namespace fs = std::filesystem;

namespace {

// The instructor's environment may hold secrets. These are what compilers and the driver need.
bool is_passed_on(const std::string& variable) {
    return is_listed({"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH"}, variable) ||
           starts_with(variable, "CUDA_") || starts_with(variable, "NVIDIA_") ||
           starts_with(variable, "NVCC_");
}

Lines as_user(const std::string& name, const ScratchFolder& scratch, bool may_write) {
    const auto id = [&](const char* which) {
        const Finished answer =
            run_command({"id", which, "--", name});  // a static program cannot look users up itself
        if (!answer.ending.succeeded()) throw std::runtime_error("there is no user called " + name);
        return static_cast<unsigned>(std::stoul(answer.output));
    };
    const unsigned user = id("-u"), group = id("-g");
    if (may_write) {
        Lines paths = {scratch.path()};
        for (const auto& file : fs::recursive_directory_iterator(scratch.path())) {
            paths.push_back(file.path());
        }
        for (const std::string& path : paths) {
            if (lchown(path.c_str(), user, group) != 0) {
                throw std::runtime_error("only root can lend a command to " + name);
            }
        }
    }
    return {"setpriv",        format("--reuid=%u", user), format("--regid=%u", group),
            "--clear-groups", "--no-new-privs",           "--pdeathsig=keep"};
}

}  // namespace

void shield_own_memory() {
    prctl(PR_SET_DUMPABLE, 0);               // from the same user
    prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE);  // and, where that user is root, from root's privilege
}

Lines Sandbox::confine(const Lines& command, const Lines& shown, const ScratchFolder& scratch,
                       bool may_write) const {
    if (!uses_bubblewrap) {
        return (user.empty() ? Lines{} : as_user(user, scratch, may_write)) +
               (may_write ? Lines{"env", "TMPDIR=" + scratch.path()} : Lines{}) + command;
    }

    // In the order of their paths, so that what lies deeper is mounted later, and wins.
    std::map<std::string, Lines> mounts;
    const auto cover = [&](const std::string& path, const char* bytes) {
        mounts[path] = (limits_temporary_files ? Lines{"--size", bytes} : Lines{}) + Lines{"--tmpfs", path};
    };
    cover("/tmp", "268435456");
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
        if (real != "/" && real != "/tmp" && fs::is_directory(real)) cover(real, "1048576");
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
    // The loader takes this from a program that is setuid.
    if (const char* libraries = std::getenv("LD_LIBRARY_PATH")) {
        sandbox = sandbox + Lines{"--setenv", "LD_LIBRARY_PATH", libraries};
    }
    return sandbox + Lines{"--chdir", fs::current_path(), "--"} + command;
}
