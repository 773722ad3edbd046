#include "grader/explain/counters.hpp"

#include <algorithm>

std::string describe_counters(Counters counters, double outputs) {
    constexpr double LANES = 32;
    outputs = std::max(outputs, 1.0);
    const double instructions = counters["warp_instructions"];
    const double lanes = counters["thread_instructions"] / std::max(instructions, 1.0);
    Lines lines = {format("  instructions    %8.1f for each output, with %.1f of 32 lanes active",
                          instructions * LANES / outputs, lanes)};
    const auto add = [&](const char* title, const std::string& kind, const std::string& unit) {
        const double requests = counters[kind + "_requests"];
        if (requests == 0) return;
        lines.push_back(format("  %-15s %8.2f for each output, with %.1f %s a request", title,
                               requests * LANES / outputs, counters[kind + "_" + unit] / requests,
                               unit == "wavefronts" ? "wavefronts" : unit.c_str()));
    };
    add("global loads", "global_load", "sectors");
    add("global stores", "global_store", "sectors");
    add("shared loads", "shared_load", "wavefronts");
    return join(lines, "\n");
}
