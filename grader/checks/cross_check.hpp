// What a GPU lets pass by luck fails all the same, as it does on the emulator.
#pragma once

#include "grader/marking/session.hpp"

struct CrossCheck {
    Hints faults;  // that it can prove: races, wild accesses, and results that a missing wait makes wrong
    bool sees_every_race = false;  // it got every case right, and racecheck could find no more in them
};

// Runs small cases through the session's build for the emulator.
CrossCheck cross_check(const Session& session, const std::vector<Case>& cases);
