#pragma once

#include "../common/lab.hpp"

constexpr int BINS = 256;

// counts[v] becomes the number of `keys` that equal v, and largest[0] the largest of `values`, or 0.
// `keys` and `values` have the same length, which may be 0.
void serial_tally(const std::vector<uint8_t>& keys, const std::vector<int>& values,
                  std::vector<unsigned>& counts, std::vector<int>& largest);
void cuda_tally(const std::vector<uint8_t>& keys, const std::vector<int>& values,
                std::vector<unsigned>& counts, std::vector<int>& largest);
