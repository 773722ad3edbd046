// check = job-script: a batch script that asks for the right resources and starts the program.
#pragma once

#include "grader/marking/verdict.hpp"

struct JobTask {
    std::string file, program;
    double minutes, memory_mb, gpus;
};

Mark judge_job_script(const std::string& text, const JobTask& task);
