// The rubric file, checked and parsed. grader/rubric.ini documents every key.
#pragma once

#include "grader/core/exercise.hpp"
#include "grader/process/process.hpp"

struct Criterion {
    std::string name;  // "tiled"
    std::string id;    // "blur/tiled"
    std::string check, title, stage, kernel, file, program;
    double points = 0;
    bool bonus = false;
    Lines needs, implied_by, patterns;

    Case workload;
    double threshold = 0, serial_threshold = 0;
    double tolerance = 0, slack_ms = 0;
    double minutes = 0, memory_mb = 0, gpus = 0;

    bool needs_a_gpu() const { return check == "speed" || check == "overlap"; }
};

struct ExerciseRubric {
    const Exercise* exercise = nullptr;
    double tolerance = 0;
    Lines patterns;
    std::vector<Case> cases, gpu_cases, memory_cases;
    int random_cases = 0;
    Case random_up_to, probe, picture, timed;
    std::vector<Criterion> criteria;
};

struct Rubric {
    Limits build, gpu_call, emulator_call;
    double host_ms = 0, call_factor = 0;
    int pairs = 0, most_pairs = 0;
    std::vector<ExerciseRubric> exercises;  // in the rubric's order

    const ExerciseRubric& of(const std::string& exercise) const;
};

// Throws std::invalid_argument with "FILE:LINE: what is wrong".
Rubric read_rubric(const std::string& path);

// The thresholds that `make calibrate` measured on one card. Each holds only while the rubric still has
// the workload and the default that it was measured for.
std::string calibration_path(const std::string& card);
std::string calibration_key(const Criterion& criterion);

// Returns the speed criteria that have no calibration.
Lines apply_calibration(Rubric& rubric, const std::string& path);
