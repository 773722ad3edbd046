// The reasons for which a kernel can be slow. Each knows how it shows in the counts, and what the counts
// would be without it.
#pragma once

#include "grader/explain/lines.hpp"

// The kernels as they are, or with some things fixed.
struct Version {
    std::vector<Site> sites;
    Relief relief{};
};

struct Counted {
    const CallProfile& profile;
    const GpuModel& gpu;
    const SourceText& source;
    const Estimate& estimate;  // as they are
};

struct Suspicion {
    std::string cause;
    Place place;
    std::string counted;  // a sentence or two
    Version fixed;
};

using Suspect = std::optional<Suspicion> (*)(const Counted& counted, const Version& version);

// Things that go wrong in one place, and would be worth fixing in any kernel.
const std::vector<Suspect>& faults_of_speed();

// Things that every plain kernel does, and that a faster design avoids.
const std::vector<Suspect>& habits_of_plain_kernels();
