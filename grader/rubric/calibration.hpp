#pragma once

#include "grader/rubric/rubric.hpp"

// The thresholds that `make calibrate` measured on one card. Each holds only while the rubric still has
// the workload and the default that it was measured for.
std::string calibration_path(const std::string& card);
std::string calibration_key(const Exercise& exercise, const Criterion& criterion);

// Returns the speed criteria that have no calibration.
Lines apply_calibration(Rubric& rubric, const std::string& path);
