#include "files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <stdexcept>

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const char* action, const std::string& path, int error) {
    throw std::runtime_error(std::string("cannot ") + action + " " + path + ": " + std::strerror(error));
}

// Returns errno, or 0 for success.
int write_through(const fs::path& path, std::string_view contents) {
    std::FILE* file = std::fopen(path.c_str(), "wb");
    if (file == nullptr) return errno;
    const int error = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() ? 0 : errno;
    return std::fclose(file) == 0 ? error : errno;
}

}  // namespace

std::ifstream open_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) fail("read", path, errno);
    if (fs::is_directory(path)) fail("read", path, EISDIR);
    return file;
}

std::string read_file(const std::string& path) {
    std::ifstream file = open_file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const std::string& path, std::string_view contents) {
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    if (fs::exists(status) && !fs::is_regular_file(status)) {  // a device or a pipe cannot be swapped
        if (const int error = write_through(path, contents)) fail("write", path, error);
        return;
    }
    if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail("write", path, errno);

    const fs::path target = fs::exists(status) ? fs::canonical(path) : fs::path(path);
    static std::atomic<unsigned> drafts = 0;  // several threads may write into one folder
    const fs::path draft =
        target.parent_path() / (".writing-" + std::to_string(getpid()) + "-" + std::to_string(drafts++));
    int error = write_through(draft, contents);
    if (error == 0 && fs::exists(status)) fs::permissions(draft, status.permissions());
    if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) {
        std::remove(draft.c_str());
        fail("write", path, error);
    }
}
