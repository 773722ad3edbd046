// What the tests share: the back end, commands, and submissions made by changing a right kernel.
#pragma once

#include <doctest/doctest.h>

#include <map>

#include "grader/core/fault.hpp"
#include "grader/process/process.hpp"
#include "grader/process/scratch.hpp"
#include "starter/common/files.hpp"

// The tests have a rubric and kernels of their own, so that a change to a limit or a solution breaks none.
constexpr const char* RUBRIC = "tests/rubric.ini";
constexpr const char* NAIVE = "tests/kernels/blur/plain.cu";
constexpr const char* TILED = "tests/kernels/blur/tiled.cu";
constexpr const char* AVERAGE = "tests/kernels/average/plain.cu";
constexpr const char* AVERAGE_TILED = "tests/kernels/average/tiled.cu";
constexpr const char* SOBEL = "tests/kernels/sobel/plain.cu";
constexpr const char* WARMUP = "tests/kernels/warmup/plain.cu";
constexpr const char* EQUALISE = "tests/kernels/equalise/plain.cu";
constexpr const char* RAYTRACER = "tests/kernels/raytracer/plain.cu";

// tests/run.sh schedules by these tags, as in TEST_CASE("name" * TAKES_LONG).
#define TAKES_LONG doctest::test_suite("long")
#define NEEDS_THE_GPU_ALONE doctest::test_suite("alone")

bool on_gpu();

// "build/gpu" or "build/cpu".
std::string backend_folder();

// "build/gpu" or "build/checked".
std::string harness_folder();

// Ends the test as skipped, unless `is_met`.
void needs(bool is_met, const std::string& what);

Finished shell(const std::string& command);

// Checks that `text` holds `part`, wherever its lines were broken.
void expect_text(const std::string& text, const std::string& part);

// The message of what `action` throws, or nothing.
template <typename Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
}

// Replaces text that must be there.
std::string changed(const std::string& text, const std::string& from, const std::string& to);

struct Report {
    struct Test {
        std::string verdict, cause, output;
        Lines mistakes;
        double ratio = 0, threshold = 0;
    };

    int exit_code = 0;
    std::string printed;
    std::optional<double> score;
    std::map<std::string, Test> tests;  // by criterion, without the exercise's name

    Lines earned() const;
};

// Runs the grader, and reads the results.json that it leaves in `folder`.
Report run_grader(const Lines& arguments, const ScratchFolder& folder,
                  const std::string& harness = harness_folder());

class Variant {
public:
    // The folder that holds `path` is named after the exercise.
    explicit Variant(const std::string& path, const std::string& rubric = RUBRIC);

    Variant& with(const std::string& from, const std::string& to);
    Variant& with_rubric(const std::string& from, const std::string& to);
    Variant& with_seed(int seed);
    Variant& with_limit(const std::string& key, double value);

    // Puts statements first in the student's function, or declarations at the top of the file.
    Variant& starting_with(const std::string& statements);
    Variant& declaring(const std::string& declarations);
    Variant& with_harness(const std::string& folder);
    Variant& on_emulator() { return with_harness("build/checked"); }
    Variant& in_sandbox();

    // On the emulator, with nvcc's check, which other tests save the time for.
    Variant& asking_nvcc();

    // `only` names the criteria; empty means all.
    Report grade(const std::string& only = "correct") const;

    void fails(Cause cause, const std::string& criterion = "correct") const;
    // Checks that the criterion fails, with the hint of this tag unless that is empty, and with this text.
    void fails(const std::string& tag, const std::string& text,
               const std::string& criterion = "correct") const;
    void passes(const std::string& criteria = "correct") const;

    // "cuda_blur.cu:34", for the line that holds `text`.
    std::string place_of(const std::string& text) const;

    std::string exercise, source;

private:
    std::string rubric_;
    std::string harness_ = harness_folder();
    int seed_ = 7;
    bool sandbox_ = false, asks_nvcc_ = false;
};

// The statements of the naive blur that tests most often replace.
constexpr const char* LAUNCH =
    "blur_kernel<<<grid, block>>>(device_src, device_dest, width, height, radius);";
constexpr const char* UPLOAD = "CUCH(cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice));";
constexpr const char* DOWNLOAD = "CUCH(cudaMemcpy(dest.data(), device_dest, bytes, cudaMemcpyDeviceToHost));";
constexpr const char* STORE = "dest[y * width + x] = sum / weight_sum;";
