#pragma once

#include <cstdlib>

#include "blur.hpp"

// The window's weights row by row, scaled to sum to 1.
inline std::vector<float> normalised_weights(int radius) {
    std::vector<float> weights;
    double sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const int distance = std::abs(dx) + std::abs(dy);
            sum += weights.emplace_back(distance == 0 ? CENTRE_WEIGHT : 1.0f / distance);
        }
    }
    for (float& weight : weights) weight = static_cast<float>(weight / sum);
    return weights;
}
