// Reads a batch script as sbatch would, without running it.
#pragma once

#include "grader/core/text.hpp"

struct BatchScript {
    std::string refusal;  // why sbatch would not take it
    Lines remarks;        // on lines that look like directives, but that sbatch ignores
    std::optional<double> minutes, memory_mb, gpus;
    std::vector<Lines> commands;  // as words, with plain variables replaced
};

BatchScript read_batch_script(const std::string& text);
