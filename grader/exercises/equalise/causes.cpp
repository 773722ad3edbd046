#include "grader/exercises/equalise/causes.hpp"

#include <numeric>

#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/image_exercise.hpp"
#include "starter/equalise/equalise.hpp"

namespace {

using Found = std::optional<Hint>;

// What a right histogram and scan make of a trial's input.
struct Counts {
    explicit Counts(const Trial& trial) : pixels(static_cast<int64_t>(trial.job.input_bytes())) {
        for (const unsigned char value : trial.job.inputs[0].bytes) ++of[value];
        std::partial_sum(of.begin(), of.end(), at_or_below.begin());
        while (of[darkest] == 0) ++darkest;
        others = pixels - of[darkest];
    }
    int64_t rank(int value) const { return at_or_below[value] - of[darkest]; }

    std::array<int64_t, LEVELS> of{}, at_or_below{};
    int64_t pixels, others = 0;
    int darkest = 0;
};

int64_t scaled(int64_t rank, int64_t others) {
    return (WHITE * rank + others / 2) / others;
}

// Whether the result is wrong, and holds(counts, input, output, right output) for every pixel.
template <typename Holds>
bool is_wrong_so(const Trial& trial, Holds holds) {
    if (!trial.reply.returned() || trial.passed()) return false;
    const Counts counts(trial);
    for (int64_t i = 0; i < counts.pixels && counts.others > 0; ++i) {
        if (!holds(counts, trial.job.inputs[0].bytes[i], trial.output().bytes[i],
                   trial.expected().bytes[i])) {
            return false;
        }
    }
    return counts.others > 0;
}

Trial run_image(Examiner& examiner, const char* pattern, int width, int height,
                const CallOptions& options = {}) {
    return examiner.run(examiner.fresh(ImageExercise::image_case(pattern, width, height)), options);
}

Found uncleared_bins(Examiner& examiner, const Trial& /*failure*/) {
    CallOptions zeros;
    zeros.fresh = Fresh::Zeros;
    bool needs_zeros = true, carries_over = true;
    for (const int width : {47, 59}) {
        examiner.worker->reset();
        if (!run_image(examiner, "narrow", width, 9, zeros).passed()) return std::nullopt;
        carries_over &= !run_image(examiner, "narrow", width + 1, 9, zeros).passed();
        examiner.worker->reset();
        carries_over &= run_image(examiner, "narrow", width + 1, 9, zeros).passed();

        // A table that lacks only the darkest value's 0 is right in zeroed memory too.
        examiner.worker->reset();
        const Trial poisoned = run_image(examiner, "narrow", width, 9);
        needs_zeros &= !poisoned.passed() &&
                       !is_wrong_so(poisoned, [](const Counts& counts, int value, int got, int right) {
                           return got == right || value == counts.darkest;
                       });
    }
    if (needs_zeros) {
        return Hint{"bins not cleared",
                    "The result is right only if new device memory happens to hold zeros, and cudaMalloc "
                    "promises nothing of the kind. Clear all the bins before you count. cudaMemset takes "
                    "its size in bytes."};
    }
    if (!carries_over) return std::nullopt;
    return Hint{"bins not cleared",
                "The first call of a process is right and the second is wrong, so something is left over "
                "from the first. Clear the bins in every call."};
}

Found flat_image(Examiner& examiner, const Trial& failure) {
    if (Counts(failure).others > 0) return std::nullopt;
    for (const int width : {1, 23}) {
        if (run_image(examiner, "flat", width, 3).passed()) return std::nullopt;
        if (!run_image(examiner, "spot", width, 3).passed()) return std::nullopt;
    }
    return Hint{"flat image",
                "An image of one value is wrong, and the same image with one other pixel is right. In a flat "
                "image s is 0, so do not divide by it: the image must stay as it is."};
}

Found other_formula(Examiner& examiner, const Trial& /*failure*/) {
    struct Formula {
        Hint hint;
        int64_t (*result)(const Counts& counts, int value);
    };
    const Hint exclusive{"exclusive scan",
                         "Each value gets the result for the number of pixels that are darker than it. That "
                         "is an exclusive scan. c(v) is inclusive: it counts the pixels of value v too."};
    const Formula formulas[] = {
        {exclusive, [](const Counts& c, int v) { return scaled(c.rank(v) - c.of[v], c.others); }},
        {exclusive, [](const Counts& c, int v) { return scaled(c.at_or_below[v] - c.of[v], c.pixels); }},
        {{"darkest not found",
          "The result is that of the formula with m = 0. m is the count of the darkest value that occurs in "
          "the image, and that value need not be 0: look for the first bin that is not empty."},
         [](const Counts& c, int v) { return scaled(c.at_or_below[v], c.pixels); }},
        {{"rounded down", "The quotient is rounded down. Add s / 2 before you divide by s."},
         [](const Counts& c, int v) { return WHITE * c.rank(v) / c.others; }}};

    const Trial probes[] = {run_image(examiner, "narrow", 43, 11), run_image(examiner, "narrow", 64, 32)};
    for (const Formula& formula : formulas) {
        // The darkest value is left out, because its rank may be negative, and then anything comes out.
        const auto follows_it = [&](const Counts& counts, int value, int got, int /*right*/) {
            return value == counts.darkest || got == formula.result(counts, value);
        };
        if (is_wrong_so(probes[0], follows_it) && is_wrong_so(probes[1], follows_it)) return formula.hint;
    }
    return std::nullopt;
}

// Sides that are multiples of 256 rule out the pixels after the last whole block.
Found narrow_counter(Examiner& examiner, const Trial& failure) {
    constexpr int ROUND = 256;
    const int width = failure.input["width"] / ROUND * ROUND,
              height = failure.input["height"] / ROUND * ROUND;
    if (failure.input.pattern == "noise" || width == 0 || height == 0 ||
        !run_image(examiner, "flat", ROUND, ROUND - 1).passed() ||
        run_image(examiner, "flat", width, height).passed() ||
        !run_image(examiner, "noise", width, height).passed()) {
        return std::nullopt;
    }
    return Hint{
        "narrow counter",
        format(
            "At %dx%d noise is right and an image of one value is wrong, though a small image of one value "
            "is "
            "right. So a counter is too narrow: 16 bits overflow after 65,535 pixels of a value. Keep every "
            "count in 32 bits, each block's too.",
            width, height)};
}

Found overflow(Examiner& examiner, const Trial& failure) {
    for (const int bits : {31, 32}) {
        const auto is_wrong_past_the_limit = [=](const Counts& counts, int value, int got, int right) {
            return (got != right) == (WHITE * counts.rank(value) + counts.others / 2 >= int64_t{1} << bits);
        };
        if (is_wrong_so(failure, is_wrong_past_the_limit) &&
            is_wrong_so(run_image(examiner, "narrow", failure.input["width"], failure.input["height"]),
                        is_wrong_past_the_limit)) {
            return Hint{
                "overflow",
                format("Exactly those pixels are wrong for which 255 (c(v) - m) + s / 2 reaches 2^%d, "
                       "so it overflows 32 bits. Convert to uint64_t before you multiply.",
                       bits)};
        }
    }
    return std::nullopt;
}

Found inexact_division(Examiner& examiner, const Trial& failure) {
    const auto is_wrong_only_at_ties = [](const Counts& counts, int value, int got, int right) {
        constexpr double ROUNDING = 1e-4;
        const double exact = 1.0 * WHITE * counts.rank(value) / counts.others;
        return got == right || std::abs(exact - (got + right) / 2.0) < ROUNDING;
    };
    if (!is_wrong_so(failure, is_wrong_only_at_ties)) return std::nullopt;

    // A pixel that is miscounted moves ties too, but moves them differently when the pixels are shuffled.
    const int width = failure.input["width"], height = failure.input["height"];
    std::optional<std::size_t> wrong;
    for (int shuffle = 0; shuffle < 3; ++shuffle) {
        const Trial ties = run_image(examiner, "ties", width, height);
        if (!is_wrong_so(ties, is_wrong_only_at_ties)) return std::nullopt;
        if (wrong.value_or(ties.difference().count) != ties.difference().count) return std::nullopt;
        wrong = ties.difference().count;
    }
    if (!run_image(examiner, "spot", width, height).passed()) return std::nullopt;
    return Hint{"inexact division",
                "Only values whose exact result is a half, or within 0.0001 of one, are rounded the wrong "
                "way. float and double round too, so use the formula as it stands, in 64-bit integers."};
}

// Lost counts make the result too dark. If s is taken from the same counts, they make it vary instead.
Found lost_updates(Examiner& examiner, const Trial& /*failure*/) {
    if (examiner.findings.has_faults()) return std::nullopt;
    if (!run_image(examiner, "ties", 16, 16).passed()) return std::nullopt;  // each value once
    const Trial large = run_image(examiner, "narrow", 512, 256);
    if (!large.reply.returned()) return std::nullopt;

    // Pixels of one value that come out differently point to the mapping instead.
    std::array<int, LEVELS> table{};
    for (std::size_t i = 0; i < large.job.input_bytes(); ++i) {
        table[large.job.inputs[0].bytes[i]] = large.output().bytes[i];
    }
    if (!is_wrong_so(large, [&](const Counts&, int value, int got, int) { return got == table[value]; })) {
        return std::nullopt;
    }
    const std::string cure =
        ", while a small one in which no two pixels share a value is right. Add to a bin only with "
        "atomicAdd, since ++ and += lose updates";
    if (is_wrong_so(large,
                    [](const Counts&, int, int got, int right) { return got <= right && got < WHITE; })) {
        return Hint{"lost updates",
                    "A large image comes out too dark, as if pixels were missing from its counts" + cure +
                        ". Check also that the counting reaches every pixel."};
    }
    const Trial again = examiner.run(large.input);
    if (!again.reply.returned() || again.output().bytes == large.output().bytes) return std::nullopt;
    return Hint{"lost updates", "One large image gave different results in two calls" + cure +
                                    ". Read the bins only in a later kernel."};
}

Found leftover_pixels(Examiner& examiner, const Trial& /*failure*/) {
    if (examiner.findings.has_faults()) return std::nullopt;
    for (const int height : {64, 192}) {
        if (!run_image(examiner, "spot", 256, height).passed()) return std::nullopt;
        if (!run_image(examiner, "narrow", 256, height).passed()) return std::nullopt;
        if (run_image(examiner, "spot", 257, height + 1).passed()) return std::nullopt;
    }
    return Hint{"leftover pixels",
                "Images of 256x64 and 256x192 are right, and those with one more row and column are wrong. "
                "Look at the pixels after the last whole block or wide load. Each must be counted once and "
                "mapped, and nothing past the end may be counted."};
}

}  // namespace

Hints find_equalise_causes(Examiner& examiner, const Trial& failure) {
    for (const auto find : {flat_image, overflow, narrow_counter, uncleared_bins, other_formula,
                            inexact_division, lost_updates, leftover_pixels}) {
        if (const Found hint = find(examiner, failure)) return {*hint};
    }
    return {};
}
