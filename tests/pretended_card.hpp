// The emulator plays a card, so that what the grader does only on a GPU is tested without one.
#pragma once

#include "tests/support.hpp"

// Grades the criteria of `only`. The code for the "card" is built with PRETENDED_CARD defined, and its twin
// without. `facts` are further lines of the card's probe. Under a sanitizer, the code finds its name in
// SANITIZER_TOOL.
Report grade_on_pretended_card(const Variant& variant, const Variant& baseline, const std::string& facts = "",
                               const std::string& only = "correct");

// The right warm-up and blur, with sizes that the emulator can compute in full.
Variant short_warmup();
Variant short_blur();
