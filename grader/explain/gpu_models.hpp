// The published figures of the GPUs in cards.ini.
#pragma once

#include "grader/core/text.hpp"
#include "grader/runtime/interpreter/counts.hpp"

struct GpuModel {
    std::string name, model;
    bool is_checked = false;
    Resources resources;
    double ghz = 0, gb_per_s = 0, float_lanes = 0, double_lanes = 0;

    double gflops() const { return 2 * float_lanes * resources.sms * ghz; }
};

std::vector<GpuModel> read_gpu_models();

// The GPU that a name such as "Tesla V100-SXM2-32GB" or "h200" means.
std::optional<GpuModel> find_gpu_model(const std::string& name);
