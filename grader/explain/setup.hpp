// Which card an estimate is for, and which thresholds hold on it.
#pragma once

#include "grader/building/harness.hpp"
#include "grader/explain/cards.hpp"
#include "grader/rubric/rubric.hpp"

constexpr const char* WALKED_HARNESS = "build/walked";

// That of site.mk. For one that cards.ini lacks, the last there with no higher compute capability.
CardModel site_card(const Harness& walked);

// The criterion's level. A plain threshold gives way to a calibration for such a card.
Level calibrated_level(const Exercise& exercise, const Criterion& criterion, const CardModel& card);
