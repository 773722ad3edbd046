#pragma once

#include <vector>

#include "../common/lab.hpp"

enum class Operation {
    Add,        // dest[i] = src[i] + amount
    Fade,       // dest[i] = src[i] * amount
    FadeAbove,  // as Fade where src[i] > threshold; elsewhere dest[i] = src[i]
};

struct Task {
    Operation operation;
    float amount;
    float threshold;
};

// `dest` arrives at the length of `src`, which may be anything, 0 included.
void serial_warmup(const std::vector<float>& src, std::vector<float>& dest, Task task);
void cuda_warmup(const std::vector<float>& src, std::vector<float>& dest, Task task);
