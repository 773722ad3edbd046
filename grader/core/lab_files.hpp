// Where the grader's own files are. It always runs from the top of the lab.
#pragma once

#include <filesystem>
#include <string>

// `path` is as in the repository. A pack has its settings under .lab/, and unpacks the rest into build/lab/.
inline std::string lab_file(const std::string& path) {
    if (!std::filesystem::exists(".lab/made")) return path;
    return (std::filesystem::exists(".lab/" + path) ? ".lab/" : "build/lab/") + path;
}
