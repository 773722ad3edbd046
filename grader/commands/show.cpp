// The table of ./run.sh: one picture through the serial code, the student's code and every stage.
//
//   grader show EXERCISE SOURCE RADIUS     (an empty SOURCE or RADIUS means the exercise's own)
#include <cstdio>
#include <utility>

#include "grader/commands/command.hpp"
#include "grader/core/lab_files.hpp"
#include "grader/running/gpu.hpp"
#include "grader/running/paired_benchmark.hpp"
#include "grader/running/stages.hpp"
#include "starter/common/command_line.hpp"
#include "starter/common/image_io.hpp"

namespace {

constexpr int TIMED_CALLS = 3;

struct Show {
    const Harness& harness;
    const ExerciseRubric& rubric;
    std::string source;
    int radius;
    std::string folder;
    std::vector<Arrays> expected{};  // one for each plane
    double serial_ms = 0;
    double first_call_ms = 0;
    Lines notes{};
};

// Unless there is a picture to show, the exercise runs its probe, with the pattern and size that were asked
// for.
std::optional<Case> plain_case(const Show& show) {
    const Exercise& exercise = *show.rubric.exercise;
    const bool names_a_pattern = contains(show.source, ":") && !std::filesystem::exists(show.source);
    if (!exercise.facts.sample.empty() && !names_a_pattern) return std::nullopt;
    Case probe = show.rubric.probe;
    if (show.source.empty()) return probe;

    const std::size_t colon = show.source.find(':');
    if (names_a_pattern) probe.pattern = show.source.substr(0, colon);
    for (const Parameter& option : exercise.facts.parameters.options) {
        if (!exercise.facts.sample.empty()) probe.parameters[option.name] = show.radius;
    }
    std::optional<Case> input =
        exercise.facts.parameters.with_sizes(probe, show.source.substr(names_a_pattern ? colon + 1 : 0));
    if (!input) {
        Lines sides;
        for (const Parameter& size : exercise.facts.parameters.sizes) {
            sides.push_back(std::to_string(probe[size.name]));
        }
        throw UsageError("'" + show.source + "' is not " + exercise.facts.name + "'s kind of size, such as " +
                         join(sides, "x") + (names_a_pattern ? "" : ", and it takes no file"));
    }
    exercise.validate(*input);
    return input;
}

Image<uint8_t> compute(const Show& show, const Exercise::Run& run) {
    const Exercise& exercise = *show.rubric.exercise;
    const std::optional<Case> input = plain_case(show);
    if (!input) return exercise.show(show.source, show.radius, run);
    run(exercise.make_job(*input));
    return {};
}

void print_row(const Show& show, const std::string& name, double kernel_ms, double call_ms,
               const std::string& verdict) {
    const auto cells = [&](double ms) {
        if (ms <= 0) return format("%11s %9s", "-", "-");
        return format(
            "%11.3f %9s", ms,
            show.harness.on_gpu() || name == "serial" ? format("%.1fx", show.serial_ms / ms).c_str() : "-");
    };
    std::printf("%-11s %s %s   %s\n", name.c_str(), cells(kernel_ms).c_str(), cells(call_ms).c_str(),
                verdict.c_str());
    std::fflush(stdout);
}

// Something that the emulator lacks is a row of the table, not the end of it.
Reply call(Worker& worker, const Job& job, const CallOptions& options) {
    try {
        return worker.call(job, options);
    } catch (const MachineFault& error) {
        Reply reply;
        reply.fault = error.fault;
        reply.outputs = Arrays(job.outputs.begin(), job.outputs.end());
        return reply;
    }
}

void show_version(Show& show, const std::string& stage, const std::string& name) {
    const Exercise& exercise = *show.rubric.exercise;
    const std::string picture = show.folder + "/" + name + ".png";
    std::filesystem::remove(picture);
    if (!std::filesystem::exists(show.harness.worker(exercise, stage))) {
        return print_row(show, name, 0, 0, "does not compile: see above");
    }

    Worker worker = stage_worker(show.harness, exercise, stage);
    double kernel_ms = 0, call_ms = 0;
    std::size_t plane = 0, wrong = 0;
    std::optional<Reply> failure;
    const Image<uint8_t> result = compute(show, [&](const Job& job) {
        if (failure) return Arrays(job.outputs.begin(), job.outputs.end());
        CallOptions options;
        options.trace = !show.harness.on_gpu();
        const Reply reply = call(worker, job, options);
        const Difference difference =
            compare_outputs(show.rubric, job, show.expected[plane++], reply.outputs).difference;
        if (!difference.acceptable) wrong += difference.count;
        if (!reply.returned()) failure = reply;
        if (reply.returned() && show.first_call_ms == 0) show.first_call_ms = reply.summary.call_ms;

        std::vector<double> kernel_times = {reply.kernel_ms()}, call_times = {reply.summary.call_ms};
        if (show.harness.on_gpu() && !failure) {
            kernel_times = call_times = {};
            options.poison = options.want_output = false;
            for (int call = 0; call < 2 * TIMED_CALLS; ++call) {
                options.trace = call >= TIMED_CALLS;  // tracing slows the copies
                const Reply timed = worker.call(job, options);
                (options.trace ? kernel_times : call_times)
                    .push_back(options.trace ? timed.kernel_ms() : timed.summary.call_ms);
            }
        }
        kernel_ms += median(kernel_times);
        call_ms += median(call_times);
        return reply.outputs;
    });

    if (failure && failure->not_written()) {
        show.notes.push_back(failure->fault.sentence());
        return print_row(show, name, 0, 0, "not written yet");
    }
    if (failure) {
        const bool emulator_spoke = !failure->findings.empty();
        show.notes.push_back(
            name + ": " +
            (emulator_spoke ? trim(excerpt(failure->printed, 8)) : failure->fault.with_advice()));
        return print_row(show, name, 0, 0, "FAILED: see below");
    }
    if (result.size() > 0) write_image(picture, result);
    const Lines& patterns = exercise.facts.patterns;
    const bool stages_add_features = !std::all_of(
        patterns.begin(), patterns.end(),
        [&](const std::string& pattern) { return show.rubric.criteria[0].check->covers(pattern); });
    const char* verdict = stages_add_features && stage != "yours" ? "lacks later features: %zu samples differ"
                                                                  : "WRONG in %zu samples";
    print_row(show, name, kernel_ms, call_ms, wrong == 0 ? "right" : format(verdict, wrong));
    if (wrong > 0 && stage == "yours") {
        show.notes.push_back("To find out why yours is wrong: make grade EXERCISE=" + exercise.facts.name);
    }
}

void print_table(const Harness& harness, const Lines& arguments) {
    const Rubric rubric = read_rubric(lab_file("grader/rubric.ini"), arguments.at(0));
    const Exercise& exercise = find_exercise(arguments.at(0));
    const Exercise::Facts& facts = exercise.facts;
    std::string source = arguments.at(1).empty() ? facts.sample : arguments[1], radius = arguments.at(2);
    if (source.empty()) source = std::exchange(radius, "");  // a lone number is then a length
    const std::vector<Parameter>& options = facts.parameters.options;
    if ((options.empty() || facts.sample.empty()) && !radius.empty()) {
        throw UsageError(facts.name + " takes no radius");
    }
    Show show{harness, rubric.of(facts.name), source,
              radius.empty() ? facts.sample_option : parse_radius(radius), "build/pictures/" + facts.name};

    const Image<uint8_t> serial = compute(show, [&](const Job& job) {
        const Stopwatch stopwatch;
        show.expected.push_back(exercise.solve(job));
        show.serial_ms += stopwatch.elapsed_ms();
        return show.expected.back();
    });
    std::string subject = format("%s (%dx%d)", source.c_str(), serial.width(), serial.height());
    if (!options.empty()) subject += format(", %s %d", options[0].name.c_str(), show.radius);
    if (const std::optional<Case> input = plain_case(show)) {
        subject = exercise.describe(*input);
    } else {
        std::filesystem::create_directories(show.folder);
        write_image(show.folder + "/serial.png", serial);
    }

    std::printf("\n%s of %s, on the %s\n\n", facts.name.c_str(), subject.c_str(),
                harness.on_gpu() ? "GPU" : "emulator");
    std::printf("%-11s %11s %9s %11s %9s   %s\n", "version", "kernel ms", "speed-up", "call ms", "speed-up",
                "result");
    print_row(show, "serial", 0, show.serial_ms, "the reference");
    show_version(show, "yours", "yours");
    for (const std::string& stage : stages_of(exercise)) show_version(show, stage, technique(stage));

    if (!harness.on_gpu()) {
        show.notes.push_back(
            "The emulator's times say nothing about a GPU. For one, run on the cluster:\n    " +
            harness.srun() + " ./run.sh");
    } else if (show.first_call_ms > 0) {
        show.notes.push_back(
            format("Those are warm calls, against the serial time. The first call of a process took %.0f ms.",
                   show.first_call_ms));
    }
    if (serial.size() > 0) show.notes.push_back("The pictures are in " + show.folder + "/");
    std::printf("\n%s\n", join(show.notes, "\n").c_str());
}

int show_all(const Lines& arguments) {
    constexpr int WRONG_USAGE = 1, OTHER_ERROR = 2;  // as the exercises' programs have them
    const Backend backend = choose_backend();
    const std::string& exercise = arguments.at(0);
    const std::string variant = backend.is_gpu ? "gpu" : "cpu", folder = "build/" + variant;
    const std::string yours = folder + "/workers/" + exercise + "/yours";
    try {
        if (!run_make({"EXERCISE=" + exercise, "showcase-" + variant})) return OTHER_ERROR;
        const Harness harness(folder);
        if (backend.is_gpu && backend.facts.empty()) probe_gpu(harness);

        // Built anew, since dates can mislead make. A file that does not compile is a row of the table.
        std::filesystem::remove(folder + "/starter/" + exercise + "/cuda_" + exercise + ".o");
        std::filesystem::remove(yours);
        run_make({yours});
        print_table(harness, arguments);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        const bool is_usage = dynamic_cast<const std::invalid_argument*>(&error) != nullptr ||
                              dynamic_cast<const UsageError*>(&error) != nullptr;
        return is_usage ? WRONG_USAGE : OTHER_ERROR;
    }
}

const bool has_show = register_command("show", show_all);

}  // namespace
