// Finds a student's files.
#pragma once

#include <map>

#include "grader/core/exercise.hpp"
#include "grader/process/scratch.hpp"

// The texts of the files that one build needs, by their paths beside the exercise's file.
using Sources = std::map<std::string, std::string>;

// A folder, an archive from `make submit`, or one file that stands for the student's file of one exercise.
class Submission {
public:
    explicit Submission(std::string path);

    // Those of `candidates` that it holds: all for a folder, and for a file the one whose function it
    // defines.
    std::vector<const Exercise*> exercises_in(const std::vector<const Exercise*>& candidates) const;

    // The exercise's file `name`, or why there is none.
    std::pair<std::string, Fault> read(const Exercise& exercise, const std::string& name) const;

    // The exercise's CUDA file and the student's own headers, or why they cannot be had.
    std::pair<Sources, Fault> read_sources(const Exercise& exercise) const;

private:
    std::optional<std::string> find(const Exercise& exercise, const std::string& name) const;

    std::string path_;
    std::optional<ScratchFolder> unpacked_;
};
