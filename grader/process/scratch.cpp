#include "grader/process/scratch.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "grader/core/fault.hpp"

ScratchFolder::ScratchFolder() {
    const char* chosen = std::getenv("TMPDIR");
    const std::string parent = std::filesystem::absolute(chosen != nullptr && *chosen != 0 ? chosen : "/tmp");
    path_ = std::filesystem::path(parent) / "cuda-lab-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) throw MachineFault({Cause::NoRoom, parent, std::strerror(errno)});
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}
