#include <algorithm>

#include "tally.hpp"

void serial_tally(const std::vector<uint8_t>& keys, const std::vector<int>& values,
                  std::vector<unsigned>& counts, std::vector<int>& largest) {
    std::fill(counts.begin(), counts.end(), 0);
    for (const uint8_t key : keys) ++counts[key];
    largest[0] = values.empty() ? 0 : *std::max_element(values.begin(), values.end());
}
