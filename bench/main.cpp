// `make bench`: every stage beside the peers in bench/EXERCISE/, on the same data, each result checked.
//
//   bench EXERCISES SIZES     (empty: all of them, at 8192 and 8191)
#include <cmath>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "bench/chart.hpp"
#include "grader/diagnosis/stencil.hpp"
#include "grader/running/card.hpp"
#include "grader/running/contest.hpp"
#include "starter/common/files.hpp"
#include "tools/stages.hpp"

namespace {

constexpr int TIMED_CALLS = 3;
constexpr int WHOLE_CALLS = 9;  // the host's times vary far more than the card's
constexpr int PATCH = 24;       // the side of a checked patch
constexpr int RANDOM_PATCHES = 12;

const std::vector<std::pair<std::string, std::vector<int>>> RADII = {
    {"blur", {1, 2, 5, 15, 32}}, {"average", {1, 3, 15, 32}}, {"sobel", {2}}};

const Lines TIMED_WHOLE = {"blur/coalesced", "blur/overlapped"};

const char* const DIFFERENCES =
    "Peers do different work. NPP repeats the nearest pixel at the border and the FFT wraps around, so both "
    "are\n"
    "checked away from it. NPP's Sobel applies one mask, and takes no magnitude. copy only moves the data.\n";

bool is_library(const std::string& name) {
    return name == "npp" || name == "fft";
}

Array sobel_gx_alone(const Array& input) {
    constexpr float DERIVATIVE[] = {-1, -2, 0, 2, 1}, SMOOTHING[] = {1, 4, 6, 4, 1};
    Array output(input.shape);
    for (int y = 2; y < input.shape.height - 2; ++y) {
        for (int x = 2; x < input.shape.width - 2; ++x) {
            for (int c = 0; c < input.shape.channels; ++c) {
                double gx = 0;
                for (int tap = 0; tap < 25; ++tap) {
                    gx += DERIVATIVE[tap % 5] * SMOOTHING[tap / 5] *
                          input[input.index(x + tap % 5 - 2, y + tap / 5 - 2, c)];
                }
                output.set(output.index(x, y, c), std::clamp(gx / 8, 0.0, 255.0));
            }
        }
    }
    return output;
}

struct Patch {
    int left, top;
    Array expected;
};

// The serial reference on the four corners and on random patches, each cut out with its halo.
std::vector<Patch> reference_patches(const Stencil& exercise, const Job& job, bool inner_only,
                                     bool gx_alone) {
    const int radius = job.arguments.radius, width = job.outputs[0].width, height = job.outputs[0].height;
    const int margin = inner_only ? radius : 0;
    const int last_left = width - PATCH - margin, last_top = height - PATCH - margin;
    std::vector<Patch> patches = {
        {margin, margin, {}}, {last_left, margin, {}}, {margin, last_top, {}}, {last_left, last_top, {}}};
    Random random(1);
    for (int i = 0; i < RANDOM_PATCHES; ++i) {
        patches.push_back({random.between(margin, last_left), random.between(margin, last_top), {}});
    }
    for (Patch& patch : patches) {
        const int left = std::max(patch.left - radius, 0), top = std::max(patch.top - radius, 0);
        const Array part =
            cut_out(job.inputs[0], left, top, std::min(patch.left + PATCH + radius, width) - left,
                    std::min(patch.top + PATCH + radius, height) - top);
        patch.expected =
            cut_out(gx_alone ? sobel_gx_alone(part) : exercise.reference(Stencil::job_for(part, radius)),
                    patch.left - left, patch.top - top, PATCH, PATCH);
    }
    return patches;
}

// Infinite for NaN.
double largest_error(const Array& expected, const Array& actual) {
    double largest = 0;
    for (std::size_t i = 0, count = expected.shape.samples(); i < count; ++i) {
        const double error = std::abs(expected[i] - actual[i]);
        if (!(error <= largest)) largest = std::isnan(error) ? INFINITY : error;
    }
    return largest;
}

class Bench {
public:
    Bench(const Harness& harness, const ExerciseRubric& rubric)
        : rubric_(rubric), exercise_(dynamic_cast<const Stencil&>(*rubric.exercise)) {
        for (const std::string& stage : stages_of(exercise_)) {
            workers_.emplace_back(technique(stage), stage_worker(harness, exercise_, stage));
        }
        for (const std::string& peer : cuda_files_in("bench/" + exercise_.facts.name)) {
            workers_.emplace_back(peer, stage_worker(harness, exercise_, "peer-" + peer));
        }
    }

    // A row for each worker, in their order.
    std::vector<BenchRow> measure(int side, int radius) {
        std::vector<BenchRow> rows;
        Case input = exercise_.case_of("noise", side, side, radius);
        input.seed = 1;
        const Job job = exercise_.make_job(input);
        const bool is_loaded = std::exchange(loaded_side_, side) == side;
        const std::vector<Patch> patches = reference_patches(exercise_, job, false, false);
        const std::vector<Patch> library_patches =
            reference_patches(exercise_, job, true, exercise_.facts.name == "sobel");
        Array first_output;  // once the patches have vouched for it, the later stages are held to it in full
        for (auto& [name, worker] : workers_) {
            CallOptions options;
            options.reuse_input = is_loaded;
            Reply checked = worker.call(job, options);
            if (!checked.returned()) throw std::runtime_error(name + ": " + checked.fault.sentence());

            BenchRow row{exercise_.facts.name, name, radius, side};
            if (name == "copy") {
                row.error = checked.outputs[0].bytes == job.inputs[0].bytes ? 0 : INFINITY;
            } else {
                for (const Patch& patch : is_library(name) ? library_patches : patches) {
                    row.error = std::max(row.error,
                                         largest_error(patch.expected, cut_out(checked.outputs[0], patch.left,
                                                                               patch.top, PATCH, PATCH)));
                }
                if (!is_library(name) && !first_output.bytes.empty()) {
                    row.error = std::max(row.error, largest_error(first_output, checked.outputs[0]));
                }
            }
            const double rounding =
                is_library(name) && !job.inputs[0].is_float() ? 1 : 0;  // NPP may round where we truncate
            row.is_right = row.error <= rubric_.tolerance + rounding;
            if (first_output.bytes.empty()) first_output = std::move(checked.outputs[0]);
            std::vector<double> times(TIMED_CALLS);
            for (double& ms : times) ms = call_again(worker, job, name, true).kernel_ms();
            row.ms = median(times);
            rows.push_back(row);
        }
        time_whole_calls(job, rows);
        return rows;
    }

private:
    static Reply call_again(Worker& worker, const Job& job, const std::string& name, bool trace) {
        CallOptions options;
        options.poison = options.want_output = false;
        options.reuse_input = true;
        options.trace = trace;
        Reply reply = worker.call(job, options);
        if (!reply.returned()) throw std::runtime_error(name + ": " + reply.fault.sentence());
        return reply;
    }

    // In turns, so that a busy host slows all alike, and untraced, because tracing slows pageable copies.
    void time_whole_calls(const Job& job, std::vector<BenchRow>& rows) {
        std::map<std::size_t, std::vector<double>> times;
        for (int turn = 0; turn < WHOLE_CALLS; ++turn) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                if (!is_listed(TIMED_WHOLE, rows[i].exercise + "/" + rows[i].name)) continue;
                times[i].push_back(call_again(workers_[i].second, job, rows[i].name, false).summary.call_ms);
            }
        }
        for (const auto& [i, calls] : times) rows[i].call_ms = median(calls);
    }

    const ExerciseRubric& rubric_;
    const Stencil& exercise_;
    std::vector<std::pair<std::string, Worker>> workers_;
    int loaded_side_ = 0;
};

void print(const BenchRow& row) {
    std::printf("%-8s %6d %6d  %-15s %10.4f %9s %9.2g  %s\n", row.exercise.c_str(), row.side, row.radius,
                row.name.c_str(), row.ms, row.call_ms > 0 ? format("%.1f", row.call_ms).c_str() : "",
                row.error,
                row.is_right      ? "right"
                : is_variant(row) ? "past the tolerance"
                                  : "WRONG");
    std::fflush(stdout);
}

std::string to_json(const Card& card, const std::vector<BenchRow>& rows) {
    nlohmann::ordered_json json = {
        {"card", card.name}, {"rows", nlohmann::json::array()}, {"variants", nlohmann::json::array()}};
    for (const BenchRow& row : rows) {
        nlohmann::ordered_json entry = {{"exercise", row.exercise}, {"radius", row.radius},
                                        {"width", row.side},        {"height", row.side},
                                        {"name", row.name},         {"ms", row.ms},
                                        {"error", row.error},       {"right", row.is_right}};
        if (row.call_ms > 0) entry["call_ms"] = row.call_ms;
        json[is_variant(row) ? "variants" : "rows"].push_back(entry);
    }
    return json.dump(1) + "\n";
}

bool run(const Lines& chosen, const Lines& size_words) {
    constexpr int SMALLEST_SIDE = 128, LARGEST_SIDE = 16384;
    std::vector<int> sides;
    for (const std::string& word : size_words.empty() ? Lines{"8192", "8191"} : size_words) {
        const double side = parse_number(word).value_or(0);
        if (side < SMALLEST_SIDE || side > LARGEST_SIDE) {
            throw std::invalid_argument("SIZE takes sides from 128 to 16384, such as SIZE=4096, not '" +
                                        word + "'");
        }
        sides.push_back(static_cast<int>(side));
    }
    for (const std::string& name : chosen) {
        if (std::none_of(RADII.begin(), RADII.end(),
                         [&](const auto& entry) { return entry.first == name; })) {
            throw std::invalid_argument("there is no benchmark for '" + name + "'");
        }
    }
    const Harness harness("build/gpu");
    const Rubric rubric = read_rubric("grader/rubric.ini");
    const Card card = probe_card(harness);
    std::printf("%s%s. Medians of %d calls for kernels, and of %d for whole calls.\n%s\n", card.name.c_str(),
                others_hold(card) ? ", IN USE BY OTHERS" : "", TIMED_CALLS, WHOLE_CALLS, DIFFERENCES);
    std::printf("%-8s %6s %6s  %-15s %10s %9s %9s\n", "exercise", "side", "radius", "name", "kernel ms",
                "call ms", "error");

    std::vector<BenchRow> rows;
    for (const auto& [name, radii] : RADII) {
        if (!chosen.empty() && !is_listed(chosen, name)) continue;
        Bench bench(harness, rubric.of(name));
        for (const int side : sides) {
            for (const int radius : radii) {
                for (const BenchRow& row : bench.measure(side, radius)) print(rows.emplace_back(row));
            }
        }
    }
    write_file("build/bench.json", to_json(card, rows));
    write_file("build/bench.svg", draw_chart(card.name, rows));
    std::printf("\nSaved in build/bench.json and build/bench.svg\n");
    return std::all_of(rows.begin(), rows.end(),
                       [](const BenchRow& row) { return row.is_right || is_variant(row); });
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(split(argc > 1 ? argv[1] : "", " ,"), split(argc > 2 ? argv[2] : "", " ,")) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
