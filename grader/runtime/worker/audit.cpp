#include "grader/runtime/worker/audit.hpp"

#include <algorithm>
#include <cmath>

namespace {

// Floats may have been rounded on their way through a kernel that only passes them on.
bool holds(std::string_view bytes, std::string_view row, SampleType type) {
    if (type != SampleType::Float) return bytes.find(row) != std::string_view::npos;
    constexpr float ROUNDING = 1e-5f;
    const auto* values = reinterpret_cast<const float*>(row.data());
    const auto* first = reinterpret_cast<const float*>(bytes.data());
    const std::size_t count = bytes.size() / sizeof(float), wanted = row.size() / sizeof(float);
    const float* last = first + count;
    return std::search(first, last, values, values + wanted,
                       [](float a, float b) { return std::abs(a - b) <= ROUNDING; }) != last;
}

}  // namespace

bool was_uploaded(const std::vector<std::string_view>& results, const std::vector<Shape>& shapes,
                  std::string_view uploaded, const std::vector<std::string>& inputs) {
    bool inputs_account_for_all = true;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const std::size_t row_bytes = shapes[i].row_samples() * shapes[i].sample_bytes();
        for (std::size_t at = 0; at < results[i].size(); at += row_bytes) {
            const auto holds_row = [&](std::string_view bytes) {
                return holds(bytes, results[i].substr(at, row_bytes), shapes[i].type);
            };
            if (!holds_row(uploaded)) return false;
            inputs_account_for_all =
                inputs_account_for_all && std::any_of(inputs.begin(), inputs.end(), holds_row);
        }
    }
    return !inputs_account_for_all;
}
