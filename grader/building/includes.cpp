#include "grader/building/includes.hpp"

#include <filesystem>

#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

Lines names_included(const std::string& text) {
    Lines names;
    for (const std::string& line : split_lines(text)) {
        const std::size_t open = line.find_first_of("\"<");
        if (open == std::string::npos || join(split(line.substr(0, open)), "") != "#include") continue;
        names.push_back(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
    }
    return names;
}

}  // namespace

Lines included_beside(const std::string& path, const Lines& left_out) {
    const fs::path folder = fs::path(path).parent_path();
    Lines found = {fs::path(path).filename()};
    for (std::size_t next = 0; next < found.size(); ++next) {
        const fs::path file = found[next];
        for (const std::string& name : names_included(read_file(folder / file))) {
            for (const fs::path& place : {file.parent_path() / name, fs::path(name)}) {
                const std::string header = place.lexically_normal();
                std::error_code unreadable;
                if (place.is_absolute() || starts_with(header, "../") ||
                    !fs::is_regular_file(folder / header, unreadable)) {
                    continue;
                }
                if (!is_listed(found, header) && !is_listed(left_out, header)) found.push_back(header);
                break;
            }
        }
    }
    return {found.begin() + 1, found.end()};
}

Lines own_headers(const std::string& exercise, const std::string& path) {
    Lines labs = included_beside("starter/" + exercise + "/" + exercise + ".hpp") + Lines{exercise + ".hpp"};
    for (const auto& entry : fs::directory_iterator("starter/common")) {
        labs.push_back(entry.path().filename());
    }
    return included_beside(path, labs);
}
