// The ladder of stages against the peers and the floor, as SVG: a line a workload, a dot a version.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "grader/core/text.hpp"

struct BenchRow {
    std::string exercise, name, size, pattern;
    int radius = 0;             // 0 where the exercise has none
    int width = 0, height = 0;  // of the result
    double ms = 0, call_ms = 0, error = 0;
    bool is_right = false;
};

// A stage built another way, such as precision-fp16. It is an experiment, and its error is a finding.
inline bool is_variant(const BenchRow& row) {
    return contains(row.name, "-");
}

// Draws each exercise's rows of its first size. Stages are labelled above their line, and peers below it.
inline std::string draw_chart(const std::string& gpu, const std::vector<BenchRow>& rows) {
    constexpr int LEFT = 130, DECADE = 170, LINE = 80, TOP = 70, LEVELS = 3, FIRST_POWER = -2, DECADES = 5;
    constexpr double LETTER = 6.6;  // the mean width in a wide font, such as DejaVu Sans
    const auto x_of = [](double ms) { return LEFT + DECADE * (std::log10(ms) - FIRST_POWER - 0.4); };
    std::string marks, workload;
    // The spans that labels already cover, on each level below and above the line.
    std::map<std::pair<bool, int>, std::vector<std::pair<double, double>>> taken;
    std::map<std::string, std::string> first_sizes;
    int y = TOP - LINE / 2;
    for (const BenchRow& row : rows) {
        const std::string& first_size = first_sizes.try_emplace(row.exercise, row.size).first->second;
        if (row.size != first_size || is_listed({"timed", "overlapped"}, row.name) || is_variant(row)) {
            continue;  // those repeat a kernel
        }
        if (starts_with(row.name, "steps/")) continue;
        const std::string name =
            row.exercise + ", " + (row.radius > 0 ? format("r = %d", row.radius) : row.pattern);
        if (name != workload) {
            workload = name;
            y += LINE;
            taken.clear();
            marks += format(
                "<text x='10' y='%d' font-size='13'>%s</text><text x='10' y='%d' fill='#555'>%s</text>"
                "<path d='M%d %dH%d' stroke='#999'/>\n",
                y, name.c_str(), y + 14, row.size.c_str(), LEFT, y, LEFT + DECADE * DECADES - 60);
        }
        const bool is_stage = !is_listed({"npp", "fft", "cub", "cublas", "copy", "split", "wgmma"}, row.name);
        const char* colour = row.name == "tuned"  ? "#0a7d38"
                             : is_stage           ? "#1f5fbf"
                             : row.name == "copy" ? "#555"
                                                  : "#c2410c";
        const double x = x_of(row.ms), half = LETTER * static_cast<double>(row.name.size()) / 2 + 2;
        const auto is_taken = [&](int level) {
            const auto& spans = taken[{is_stage, level}];
            return std::any_of(spans.begin(), spans.end(), [&](const auto& span) {
                return x + half > span.first && x - half < span.second;
            });
        };
        int level = 0;
        while (is_taken(level)) ++level;
        if (level >= LEVELS) continue;  // one more version of about the same speed
        taken[{is_stage, level}].emplace_back(x - half, x + half);
        marks += format(
            "<g fill='%s'><circle cx='%.1f' cy='%d' r='4.5' opacity='.85'/><text x='%.1f' y='%d' "
            "text-anchor='middle'>%s</text></g>\n",
            colour, x, y, x, is_stage ? y - 8 - 11 * level : y + 16 + 11 * level, row.name.c_str());
    }
    std::string svg = format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='11'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='10' y='24' font-size='15'>Kernel time on %s (further left is faster)</text>\n",
        LEFT + DECADE * DECADES - 30, y + LINE * 2 / 3, gpu.c_str());
    for (int power = FIRST_POWER + 1; power < FIRST_POWER + DECADES; ++power) {
        const double ms = std::pow(10.0, power);
        svg += format(
            "<path d='M%.0f %dV%d' stroke='#e3e3e3'/><text x='%.0f' y='%d' text-anchor='middle' "
            "fill='#555'>%g ms</text>\n",
            x_of(ms), TOP - 8, y + LINE / 2, x_of(ms), TOP - 14, ms);
    }
    return svg + marks + "</svg>\n";
}
