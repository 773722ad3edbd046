#include "grader/explain/report.hpp"

namespace {

constexpr std::size_t WIDTH = 100, MOST_LINES = 10, MOST_KERNELS = 6;
constexpr double MATTERS = 0.02;  // of the time

const char* describe(Residency::Limit limit) {
    constexpr const char* WORDS[] = {"the GPU's most warps", "the GPU's most blocks", "registers",
                                     "shared memory"};
    return WORDS[limit];
}

std::string spell(Extent extent) {
    return extent[2] > 1   ? format("%ux%ux%u", extent[0], extent[1], extent[2])
           : extent[1] > 1 ? format("%ux%u", extent[0], extent[1])
                           : std::to_string(extent[0]);
}

// " at ..., where the estimate is ...", for a level that is timed on another workload.
std::string if_elsewhere(const SpeedReport& report, const Outlook& outlook) {
    if (outlook.workload() == report.explanation.workload) return "";
    return " at " + report.explainer.rubric.exercise->describe(outlook.workload()) +
           ", where the estimate is " + three_digits(outlook.speedup) + "x";
}

std::string describe_reached(const SpeedReport& report) {
    constexpr double SAFE_MARGIN = 1.2;
    const auto reached = std::find_if(report.outlooks.rbegin(), report.outlooks.rend(),
                                      [](const Outlook& outlook) { return outlook.is_reached(); });
    if (reached == report.outlooks.rend()) return "No speed level is likely reached.";
    return "Likely level: " + reached->criterion->name + ", which needs " + three_digits(reached->threshold) +
           "x" + if_elsewhere(report, *reached) + "." +
           (reached->speedup < SAFE_MARGIN * reached->threshold
                ? " That is too close to be sure: grade it on a GPU."
                : "");
}

std::string describe_levels(const SpeedReport& report) {
    for (const Outlook& outlook : report.outlooks) {
        if (outlook.is_reached()) continue;
        return describe_reached(report) + " The next, " + outlook.criterion->name + ", needs " +
               three_digits(outlook.threshold) + "x" +
               (outlook.lacks_tile ? " and a tile in shared memory" : "") + if_elsewhere(report, outlook) +
               ".";
    }
    return describe_reached(report);
}

std::string table_of_lines(const SpeedReport& report) {
    std::vector<LineCounts> lines = count_lines(report.explanation.profile, report.explanation.estimate);
    std::stable_sort(lines.begin(), lines.end(),
                     [](const LineCounts& a, const LineCounts& b) { return a.share > b.share; });
    Lines rows = {
        "The lines that matter. Instructions and loads are for each output, sectors and wavefronts for each "
        "request.",
        format("  %5s %5s %7s %6s %6s  %-17s %s", "line", "time", "instr.", "lanes", "loads", "sectors",
               "wavefronts")};
    for (std::size_t i = 0; i < std::min(lines.size(), MOST_LINES) && lines[i].share >= MATTERS; ++i) {
        const LineCounts& line = lines[i];
        const SourceText& source = report.explainer.source;
        const std::string file =
            source.is_main(line.place) ? "" : excerpt(source.names()[line.place.file], 1) + ": ";
        const std::string row = format("  %5d %4.0f%% %7s %6.1f %6s  %-17s %s", line.place.line,
                                       100 * line.share, three_digits(line.all_instructions()).c_str(),
                                       line.lanes, line.loads > 0 ? three_digits(line.loads).c_str() : "",
                                       describe_sectors(line).c_str(), describe_conflicts(line).c_str());
        rows.push_back(row.substr(0, row.find_last_not_of(' ') + 1));
        rows.push_back("        | " + (file + source.text_at(line.place)).substr(0, WIDTH - 10));
        rows.push_back("          " + line.describe_instructions(4));
    }
    return join(rows, "\n");
}

}  // namespace

std::string SpeedReport::title() const {
    const Exercise& exercise = *explainer.rubric.exercise;
    return exercise.facts.name + " at " + exercise.describe(explanation.workload) + ", on the " +
           explainer.gpu.name;
}

std::string SpeedReport::likely_level() const {
    std::string level;
    for (const Outlook& outlook : outlooks) {
        if (outlook.is_reached()) level = outlook.criterion->name;
    }
    return level;
}

Lines SpeedReport::summary() const {
    const GpuModel& gpu = explainer.gpu;
    std::string time = "Estimated kernel time: " + three_digits(explanation.estimate.ms) + " ms";
    if (explanation.speedup) {
        time += ", which is " + three_digits(*explanation.speedup) + "x the baseline's speed";
    }
    Lines lines = {time + "." +
                   (measured_ms ? " Measured on this GPU: " + three_digits(*measured_ms) + " ms." : "")};
    if (!outlooks.empty()) lines.push_back(describe_levels(*this));
    lines.push_back(std::string("It is bound by ") + describe(explanation.estimate.longest().bound) + ".");
    lines.push_back("This is an estimate from nvcc's code and the published figures of the " + gpu.model +
                    ", and is never scored. " +
                    (gpu.is_checked ? "Such estimates were checked on this GPU."
                                    : "They have not been checked on this GPU."));
    return lines + explainer.notes;
}

std::vector<std::pair<std::string, std::string>> SpeedReport::facts_of(std::size_t index) const {
    const KernelCounts& kernel = explanation.profile.kernels[index];
    const KernelEstimate& estimate = explanation.estimate.kernels[index];
    constexpr double NEARLY_FULL = 0.9, MORE_THAN_FULL = 1.05;
    const std::string fill = estimate.waves >= MORE_THAN_FULL
                                 ? "fills the GPU " + three_digits(estimate.waves) + " times over"
                             : estimate.waves >= NEARLY_FULL
                                 ? "fills the GPU about once"
                                 : "does not fill the GPU: it takes " + three_digits(100 * estimate.waves) +
                                       "% of the room for its blocks";
    return {{"launch", spell(kernel.grid) + (blocks_of(kernel) == 1 ? " block of " : " blocks of ") +
                           spell(kernel.block) + " threads" +
                           (kernel.launches > 1 ? format(", %d times", kernel.launches) : "") +
                           "; the grid " + fill},
            {"a thread", format("%d registers, %d bytes of local memory, %d bytes of spills",
                                kernel.registers, kernel.stack_bytes, kernel.spill_bytes)},
            {"occupancy",
             format("%.0f%%, limited by %s: %d block%s at once, with %d bytes of shared memory each",
                    100 * estimate.occupancy, describe(estimate.residency.limit), estimate.residency.blocks,
                    estimate.residency.blocks == 1 ? "" : "s", kernel.shared_bytes)},
            {"time", three_digits(estimate.ms) + " ms, bound by " + describe(estimate.bound)}};
}

std::string describe_sectors(const LineCounts& line) {
    const Tally& tally = line.global;
    return tally.requests == 0 ? ""
                               : format("%.1f (ideal %.1f)", tally.sectors / tally.requests,
                                        tally.ideal_sectors / tally.requests);
}

std::string describe_conflicts(const LineCounts& line) {
    const Tally& tally = line.shared;
    return tally.requests == 0 ? ""
                               : format("%.1f (ideal %.1f)", tally.wavefronts / tally.requests,
                                        tally.ideal_wavefronts / tally.requests);
}

std::string report_text(const SpeedReport& report) {
    const CallProfile& profile = report.explanation.profile;
    Lines parts = {report.title(), wrap(join(report.summary(), "\n"), WIDTH)};
    if (report.advice.empty()) parts.emplace_back("Nothing here is worth fixing.");
    for (std::size_t i = 0; i < report.advice.size(); ++i) {
        parts.push_back(format("%zu. ", i + 1) + trim(indent(wrap(report.advice[i].text, WIDTH - 3), "   ")));
    }
    for (std::size_t kernel = 0; kernel < std::min(profile.kernels.size(), MOST_KERNELS); ++kernel) {
        Lines lines = {"Kernel " + name_of(profile.kernels[kernel])};
        for (const auto& [name, value] : report.facts_of(kernel)) {
            lines.push_back(format("  %-10s %s", name.c_str(), value.c_str()));
        }
        parts.push_back(join(lines, "\n"));
    }
    parts.push_back("The whole call\n" + describe_counters(profile.counters(), profile.outputs));
    parts.push_back(table_of_lines(report));
    return join(parts, "\n\n") + "\n";
}
