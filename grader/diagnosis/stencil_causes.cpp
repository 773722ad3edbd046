// The mistakes that stencils share. Each detector tests one idea, running further cases where it must,
// and the first that fits gives the hint. So the order of DETECTORS runs from specific to general.
#include <algorithm>
#include <cmath>

#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/stencil.hpp"

namespace {

using Guess = std::optional<Hint>;

struct Evidence {
    Examiner& examiner;
    const Stencil& stencil;
    const Trial& trial;  // the probe if that fails, else the first failure

    int radius() const { return trial.job.arguments.radius; }
    int reach() const { return stencil.reach(radius()); }
    const Shape& shape() const { return trial.expected().shape; }
    bool uses_shared_memory() const {
        return trial.reply.longest_kernel() != nullptr && trial.reply.longest_kernel()->bytes > 0;
    }
    bool has_fault(Finding::Kind kind) const { return examiner.findings.has(kind); }
    bool output_is(const Array& array) const {
        return compare_samples(array, trial.output(), examiner.rubric.tolerance).acceptable;
    }
    bool passes(const std::string& pattern, int width, int height, int other_radius) const {
        return examiner.passes(stencil.case_of(pattern, width, height, other_radius));
    }
    bool passes_at(int width, int height) const {
        return passes(trial.input.pattern, width, height, radius());
    }

    // Whether every wrong sample satisfies holds(x, y), where x counts samples along the row.
    template <typename Predicate>
    bool all_wrong(Predicate holds) const {
        for (std::size_t i = 0; i < trial.difference().wrong.size(); ++i) {
            if (trial.difference().wrong[i] && !holds(static_cast<int>(i % shape().row_samples()),
                                                      static_cast<int>(i / shape().row_samples()))) {
                return false;
            }
        }
        return true;
    }

    // The edges that sample (x, y) is near, as bits in the order of EDGE_NAMES.
    unsigned edges_near(int x, int y) const {
        const int column = x / shape().channels;
        return (y < reach() ? 1 : 0) | (column < reach() ? 2 : 0) | (y >= shape().height - reach() ? 4 : 0) |
               (column >= shape().width - reach() ? 8 : 0);
    }
};
const char* const EDGE_NAMES[] = {"top", "left", "bottom", "right"};
constexpr unsigned TOP_AND_LEFT = 3;

// Multiples of any likely tile, so that rounding and partial tiles play no part.
constexpr int WHOLE_TILES = 128;

Guess right_only_when_square(const Evidence& e) {
    if (!e.passes_at(WHOLE_TILES, WHOLE_TILES)) return std::nullopt;
    if (e.passes_at(2 * WHOLE_TILES, WHOLE_TILES) && e.passes_at(WHOLE_TILES, 2 * WHOLE_TILES)) {
        return std::nullopt;
    }
    if (!e.passes_at(2 * WHOLE_TILES, 2 * WHOLE_TILES)) return std::nullopt;
    return Hint{"width and height exchanged",
                "The result is right only when the image is square. Width and height are exchanged "
                "somewhere: in an index, a bounds test or the grid."};
}

Guess unwritten_strips(const Evidence& e) {
    return find_unwritten_strips(e.trial);
}

Guess output_equals_input(const Evidence& e) {
    if (!e.output_is(e.trial.job.inputs[0])) return std::nullopt;
    return Hint{"output equals input",
                "The output equals the input. Does the loop read each neighbour, or the centre pixel every "
                "time? Is the right buffer copied back?"};
}

Guess depends_on_order(const Evidence& e) {
    if (e.has_fault(Finding::Race) || e.has_fault(Finding::MemoryError)) return std::nullopt;
    const std::uint64_t allocated = e.trial.reply.summary.peak_bytes;
    bool depends = allocated > 0 && allocated < 2 * e.shape().bytes();
    // On a GPU, shared memory that nothing wrote also differs from run to run.
    for (CallOptions options;
         !depends && options.thread_order < THREAD_ORDERS && !(e.examiner.on_gpu && e.uses_shared_memory());
         ++options.thread_order) {
        depends = e.examiner.call(e.trial.job, options).outputs[0].bytes != e.trial.output().bytes;
    }
    if (!depends) return std::nullopt;
    return Hint{"filtering in place",
                "The result depends on thread order: some threads read neighbours that others have already "
                "changed. Read from one buffer and write to another."};
}

Guess bright_pixels_only(const Evidence& e) {
    if (e.shape().type != SampleType::Byte || e.trial.input.pattern == "white") return std::nullopt;
    const auto passes_with = [&](const char* pattern, int radius) {
        return e.passes(pattern, e.shape().width, e.shape().height, radius);
    };
    if (passes_with("dark", e.radius()) && !passes_with("noise", 1)) {
        return Hint{"bright pixels only",
                    "Only bright pixels go wrong: images with all values under 128 are right. Plain char is "
                    "signed; use uint8_t."};
    }
    if (e.examiner.rubric.tolerance > 0 || !passes_with("faint", e.radius())) return std::nullopt;
    return Hint{"bright pixels only",
                "Only bright pixels go wrong: very dark images are right. The sum overflows its type; add up "
                "in an int."};
}

Guess another_radius(const Evidence& e) {
    if (e.stencil.radius_name().empty()) return std::nullopt;
    const char* name = e.stencil.radius_name().c_str();
    const int radius = e.radius();
    constexpr int LARGEST_SUSPECT = 8;
    constexpr int SIDE = 40;
    const Trial small = e.examiner.run(e.examiner.fresh(e.stencil.case_of("noise", SIDE, SIDE, radius)));
    for (int other = 0; other <= std::max(LARGEST_SUSPECT, radius + 1) && !small.passed(); ++other) {
        const Array expected = e.stencil.reference(Stencil::job_for(small.job.inputs[0], other));
        if (!compare_samples(expected, small.output(), e.examiner.rubric.tolerance).acceptable) continue;
        const std::string seen =
            format("Asked for %s %d, the code computes the result of %s %d. ", name, radius, name, other);
        if (e.passes("noise", SIDE, SIDE, other)) {
            return Hint{
                "radius fixed",
                seen + format("%s %d passes, so the value is fixed or capped somewhere.", name, other)};
        }
        return Hint{"window size",
                    seen + format("The window runs from -%s to +%s, both included.", name, name)};
    }
    return std::nullopt;
}

Guess last_blocks_only(const Evidence& e) {
    if (!e.uses_shared_memory() || !e.passes_at(2 * WHOLE_TILES, WHOLE_TILES)) return std::nullopt;
    const int columns = e.shape().width / WHOLE_TILES * WHOLE_TILES * e.shape().channels,
              rows = e.shape().height / WHOLE_TILES * WHOLE_TILES;
    if (!e.all_wrong([&](int x, int y) { return x >= columns || y >= rows; })) return std::nullopt;
    return Hint{"last blocks only",
                "Only the last blocks, which hang over the edge, are wrong; sizes that fill every block are "
                "right. Do threads outside the image return before the "
                "barrier? They have their part of the tile to load first."};
}

Guess border_rule(const Evidence& e) {
    unsigned edges = 0;
    const bool border_only = e.all_wrong([&](int x, int y) {
        const unsigned near = e.edges_near(x, y);
        if ((near & (near - 1)) == 0) edges |= near;  // a corner does not tell which edge is at fault
        return near != 0;
    });
    const int r = e.reach(), width = e.shape().width, height = e.shape().height;
    if (!border_only || edges == 0 || std::min(width, height) <= 2 * r + 1) return std::nullopt;

    Lines names;
    for (unsigned bit = 0; bit < std::size(EDGE_NAMES); ++bit) {
        if ((edges >> bit & 1) != 0) names.emplace_back(EDGE_NAMES[bit]);
    }
    const std::string seen =
        format("Only pixels within %d of the edge are wrong (%s). ", r, join(names, ", ").c_str());
    if (edges == TOP_AND_LEFT) {
        return Hint{"top and left only",
                    seen +
                        "Only top and left are wrong, where offsets are negative. threadIdx and blockIdx are "
                        "unsigned, so x - 1 becomes huge: keep coordinates "
                        "in int, and test for < 0."};
    }
    const auto is_padded_with = [&](Outside outside) {
        const Job padded = Stencil::job_for(
            cut_out(e.trial.job.inputs[0], -r, -r, width + 2 * r, height + 2 * r, outside), e.radius());
        return e.output_is(cut_out(e.stencil.reference(padded), r, r, width, height));
    };
    const char* cause = is_padded_with(Outside::Nearest)
                            ? "The border is clamped: the nearest pixel stands in for those outside. "
                        : is_padded_with(Outside::Zero)
                            ? "Pixels outside are left out of the sum, but not out of what it is divided by. "
                            : "";
    return Hint{"border rule",
                seen + cause + "See the border rule in serial_" + e.stencil.facts.name + ".cpp."};
}

Guess tile_seams(const Evidence& e) {
    const Activity* kernel = e.trial.reply.longest_kernel();
    if (kernel == nullptr || !e.uses_shared_memory() || e.has_fault(Finding::Race)) return std::nullopt;
    const int channels = e.shape().channels, reach_y = e.reach(), reach_x = reach_y * channels;
    if (e.all_wrong([&](int x, int y) { return e.edges_near(x, y) != 0; })) return std::nullopt;

    // A tile is some multiple of the block, or the block less its halo. The largest that fits is the real
    // one.
    const auto periods = [](int threads, int halo, int unit, int size) {
        std::vector<int> found;
        for (const int period :
             {16 * threads, 8 * threads, 4 * threads, 2 * threads, threads, threads - 2 * halo}) {
            for (const int scaled : {period * unit, period}) {
                if (scaled > 2 * halo * unit && scaled < size) found.push_back(scaled);
            }
        }
        return found;
    };
    for (const bool corners_only : {true, false}) {
        for (const int across : periods(static_cast<int>(kernel->block[0]), reach_y, channels,
                                        static_cast<int>(e.shape().row_samples()))) {
            for (const int down : periods(static_cast<int>(kernel->block[1]), reach_y, 1, e.shape().height)) {
                const bool fits = e.all_wrong([&](int x, int y) {
                    const bool at_side = (x + reach_x) % across < 2 * reach_x,
                               at_end = (y + reach_y) % down < 2 * reach_y;
                    return e.edges_near(x, y) != 0 || (corners_only ? at_side && at_end : at_side || at_end);
                });
                if (!fits) continue;
                return Hint{"tile seams", format("The errors repeat with the blocks, along the tile seams%s. "
                                                 "%s Each block needs %d more pixels on every side.",
                                                 corners_only ? ", only where they cross" : "",
                                                 corners_only ? "The corners of the halo are not loaded."
                                                              : "The halo is not loaded, or not all of it.",
                                                 reach_y)};
            }
        }
    }
    return std::nullopt;
}

// The response to one bright pixel is the table of weights that the code really used, mirrored.
Guess other_weights(const Evidence& e) {
    const int radius = std::min(e.radius(), 2), r = e.stencil.reach(radius);
    constexpr int SIDE = 25, CENTRE = SIDE / 2;
    const Trial spot = e.examiner.run(e.stencil.case_of("spot", SIDE, SIDE, radius));
    if (spot.passed() || !spot.reply.returned() || r == 0 || e.examiner.findings.has_faults()) {
        return std::nullopt;
    }
    const Array& output = spot.output();
    for (int y = 0; y < SIDE; ++y) {
        for (int x = 0; x < SIDE; ++x) {
            if (std::max(std::abs(x - CENTRE), std::abs(y - CENTRE)) > r + 1 &&
                output[output.index(x, y)] != 0) {
                return std::nullopt;
            }
        }
    }

    const auto weight = [&](const Array& array, int dx, int dy) {
        const double unit = array.is_float() ? array[array.index(CENTRE + 1, CENTRE)] : 1;
        return array[array.index(CENTRE - dx, CENTRE - dy)] / (unit > 0 ? unit : 1);
    };
    Lines table = {format("  %-*s   %s", 7 * (2 * r + 1), "expected", "yours")};
    int differing = 0, missing = 0;
    for (int dy = -r; dy <= r; ++dy) {
        std::string wanted, used;
        for (int dx = -r; dx <= r; ++dx) {
            wanted += format("%-7.3g", weight(spot.expected(), dx, dy));
            used += format("%-7.3g", weight(output, dx, dy));
            differing += !(std::abs(weight(output, dx, dy) - weight(spot.expected(), dx, dy)) < 0.01f);
            missing += weight(output, dx, dy) == 0 && weight(spot.expected(), dx, dy) != 0 &&
                       std::max(std::abs(dx), std::abs(dy)) == r;
        }
        table.push_back("  " + wanted + "   " + trim(used));
    }
    if (differing == 0) {
        return Hint{"wrong scale",
                    "The weights are in the right proportions, but the sum is divided by the wrong number."};
    }
    const std::string shown =
        format(" The weights it really used, as one bright pixel shows them%s:\n",
               output.is_float() ? " (scaled so that a direct neighbour weighs 1)" : "") +
        join(table, "\n");
    if (missing == 2 * r + 1 || missing == 4 * r + 1) {
        return Hint{
            "window size",
            "The window is one short: its last row or column is missing. Is a < meant to be <=?" + shown};
    }
    if (differing == 1 && std::abs(weight(output, 0, 0) - weight(spot.expected(), 0, 0)) >= 0.01f) {
        return Hint{"centre weight", format("The centre weight is %.3g, not %.3g.", weight(output, 0, 0),
                                            weight(spot.expected(), 0, 0)) +
                                         shown};
    }
    return Hint{"wrong weights", "The weights differ from the task's." + shown};
}

Guess some_radii_only(const Evidence& e) {
    if (e.stencil.radius_name().empty()) return std::nullopt;
    Lines passing, failing;
    for (const int radius : {1, 2, 3, 4, 5, 8, 9, 16, 17, MAX_GRADED_RADIUS}) {
        (e.passes(e.trial.input.pattern, std::min(e.shape().width, 40), std::min(e.shape().height, 24),
                  radius)
             ? passing
             : failing)
            .push_back(std::to_string(radius));
    }
    if (passing.empty() || failing.empty()) return std::nullopt;
    return Hint{"some radii only",
                "These radii pass: " + join(passing, ", ") + ". These fail: " + join(failing, ", ") + "."};
}

using Detector = Guess (*)(const Evidence&);
constexpr Detector DETECTORS[] = {unwritten_strips,   output_equals_input, depends_on_order,
                                  bright_pixels_only, another_radius,      last_blocks_only,
                                  border_rule,        tile_seams,          other_weights};

}  // namespace

Diagnosis Stencil::diagnose(Examiner& examiner, const Trial& failure) const {
    Trial trial = examiner.run(probe_case(examiner, "noise"));
    if (trial.passed() || trial.reply.hit_a_limit()) trial = failure;
    const Evidence evidence{examiner, *this, trial};

    // This one needs no output, so it also explains a kernel that crashes.
    Guess guess = right_only_when_square(evidence);
    for (const Detector detector : DETECTORS) {
        if (!guess && trial.reply.returned()) guess = detector(evidence);
    }
    Hints hints;
    if (guess) hints.push_back(*guess);
    if (!guess || guess->tag == "radius fixed") {
        if (const Guess radii =
                trial.reply.returned() || evidence.radius() > 2 ? some_radii_only(evidence) : std::nullopt) {
            hints.push_back(*radii);
        }
    }
    if (!trial.reply.returned() || trial.input == failure.input) return {hints};
    return {hints, trial.input};
}
