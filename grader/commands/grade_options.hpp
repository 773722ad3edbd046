// What a grading is asked to do: its options, and the exercises, seed and case that follow from them.
#pragma once

#include <map>

#include "grader/building/submission.hpp"
#include "grader/rubric/rubric.hpp"

struct GradeOptions {
    std::string harness;
    std::map<std::string, std::string> values = {{"submission", "starter"}, {"out", "build/grade"}};
    Lines class_exercises;
    Lines hidden;
    Lines unbuilt;  // exercises whose harness does not compile
    bool sandbox = false;
    bool explain = false;     // say why levels were missed
    bool skips_nvcc = false;  // which on the emulator decides whether a file is CUDA
    bool interactive =
        false;  // someone has typed `make grade`: show progress, and mind where the submission is from
    bool basis = false;  // print what decides the marks, and grade nothing

    std::string operator[](const std::string& name) const {
        return values.count(name) > 0 ? values.at(name) : "";
    }
};

GradeOptions read_options(const Lines& arguments);

// An appeal repeats the class's grading.
void fill_in_defaults(GradeOptions& options);

std::uint64_t choose_seed(const std::string& text);
std::vector<const ExerciseRubric*> choose_exercises(const GradeOptions& options, const Rubric& rubric,
                                                    const Submission& submission);
std::optional<Case> choose_replay(const GradeOptions& options,
                                  const std::vector<const ExerciseRubric*>& chosen);

// `make submit` packs even untouched files, so a missing one points to a pack without that exercise.
void drop_those_not_handed_out(std::vector<const ExerciseRubric*>& chosen, const Submission& submission,
                               Lines& notes);
