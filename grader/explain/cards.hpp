// The published figures of the cards in cards.ini.
#pragma once

#include "grader/core/text.hpp"
#include "grader/runtime/interpreter/counts.hpp"

struct CardModel {
    std::string name, model;
    bool is_checked = false;
    Resources resources;
    double ghz = 0, gb_per_s = 0, float_lanes = 0, double_lanes = 0;

    double gflops() const { return 2 * float_lanes * resources.multiprocessors * ghz; }
};

std::vector<CardModel> read_cards();

// The card that a name such as "Tesla V100-SXM2-32GB" or "h200" means.
std::optional<CardModel> find_card(const std::string& name);
