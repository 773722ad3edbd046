#include "grader/building/submission.hpp"

#include <filesystem>

#include "starter/common/files.hpp"

namespace fs = std::filesystem;

constexpr std::uintmax_t LARGEST_SOURCE_BYTES = 4 << 20;

Submission::Submission(std::string path) : path_(std::move(path)) {
    if (!fs::exists(path_)) throw std::invalid_argument("the submission " + path_ + " does not exist");
}

std::vector<const Exercise*> Submission::exercises_in(const std::vector<const Exercise*>& candidates) const {
    const bool is_folder = fs::is_directory(path_);
    const std::string text = is_folder ? "" : read_file(path_);
    std::vector<const Exercise*> found;
    for (const Exercise* exercise : candidates) {
        if (!is_folder && fs::path(path_).filename() == exercise->file()) return {exercise};
        if (is_folder || contains(text, "void " + exercise->function())) found.push_back(exercise);
    }
    if (!is_folder && found.size() != 1) {
        throw std::invalid_argument("cannot tell which exercise " + path_ + " is for. Add EXERCISE=name.");
    }
    return found;
}

std::optional<std::string> Submission::find(const Exercise& exercise, const std::string& name) const {
    const bool is_folder = fs::is_directory(path_);
    if (!is_folder && name == exercise.file()) return path_;
    const fs::path folder = is_folder ? fs::path(path_) : fs::path(path_).parent_path();
    for (const fs::path& place : {folder / name, folder / exercise.facts.name / name,
                                  folder / "starter" / exercise.facts.name / name}) {
        if (fs::is_regular_file(place)) return place;
    }
    return std::nullopt;
}

std::pair<std::string, Fault> Submission::read(const Exercise& exercise, const std::string& name) const {
    const std::optional<std::string> path = find(exercise, name);
    if (!path) return {"", {Cause::Missing, name}};
    if (fs::file_size(*path) > LARGEST_SOURCE_BYTES) return {"", {Cause::FileTooLarge, name, "4 MB"}};
    return {read_file(*path), {}};
}

std::pair<Sources, Fault> Submission::read_sources(const Exercise& exercise) const {
    const auto [text, fault] = read(exercise, exercise.file());
    return {{{exercise.file(), text}}, fault};
}
