// Grades a submission.
//
//   grader grade, grader replay    for those targets: they choose the back end, and build what it needs
//   grader mark HARNESS [--submission=PATH] [--exercise=NAMES] [--only=CRITERIA] [--case=CASE] [--seed=N]
//          [--rubric=FILE] [--out=FOLDER] [--sandbox] [--hide=PATH]... [--user=NAME] [--explain] [--basis]
//          [--no-nvcc]
//                                  for class grading and Gradescope, where all is built
//
// Exit code: 0 when grading worked, whatever the marks; 2 for a wrong argument or rubric; 3 for "not graded".
#include <cstdio>
#include <filesystem>

#include "grader/building/origin.hpp"
#include "grader/commands/grade_options.hpp"
#include "grader/commands/target.hpp"
#include "grader/explain/call_profile.hpp"
#include "grader/explain/in_grading.hpp"
#include "grader/explain/setup.hpp"
#include "grader/marking/grade.hpp"
#include "grader/process/allowance.hpp"
#include "grader/process/progress.hpp"
#include "grader/report/json.hpp"
#include "grader/report/junit.hpp"
#include "grader/report/text.hpp"
#include "grader/report/work_log.hpp"
#include "grader/rubric/basis.hpp"
#include "starter/common/files.hpp"
#include "starter/common/gpu_advice.hpp"

namespace fs = std::filesystem;

namespace {

// Returns a note, if there is one.
std::string confine(const GradeOptions& options, Harness& harness) {
    if (options.sandbox) harness.use_sandbox(options.hidden);
    harness.use_user(options["user"]);
    return options.interactive ? Origin(options["submission"]).confine(harness) : "";
}

std::optional<Gpu> inspect_machine(const GradeOptions& options, const Harness& harness, Grading& grading) {
    if (!harness.on_gpu()) {
        grading.notes.push_back("Speed is never scored here. For a GPU, run " + where_a_gpu_is("make grade"));
        return std::nullopt;
    }
    Gpu gpu = options["probed"].empty() || !options.class_exercises.empty() ? probe_gpu(harness)
                                                                            : read_gpu(options["probed"]);
    grading.gpu = gpu.name;
    return gpu;
}

// Grading does without the PTX interpreter where that is not built, or cannot be confined.
std::optional<Harness> find_interpreter(const GradeOptions& options) {
    try {
        Harness interpreted(INTERPRETED_HARNESS);
        confine(options, interpreted);
        return interpreting_for(interpreted, site_gpu(interpreted));
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

void print(const std::string& text) {
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

// The last results stay, beside the new ones.
void write_results(const Grading& grading, const std::string& folder) {
    const std::string path = folder + "/results.json";
    if (fs::exists(path) && contains(read_file(path), "\"graded\": true")) {
        write_file(folder + "/previous-results.json", read_file(path));
    }
    write_file(path, results_json(grading));
}

// Returns the latest part of the chart. The log is never a reason for a grading to fail.
std::string log_work(const ExerciseResult& result, const Sources& sources, const std::string& gpu) {
    constexpr std::size_t LATEST = 6;
    try {
        if (!add_to_work_log(WORK_LOG, result, sources, gpu)) return "";
        return "\n  Your work log, which `make work-log` shows whole:\n" +
               chart_work_log(WORK_LOG, result.rubric->exercise->facts.name, LATEST);
    } catch (const std::exception& error) {
        return "\n  This grading is not in your work log: " + std::string(error.what()) +
               ". Your marks are not affected.\n";
    }
}

// These would change how compilers, checkers or CUDA behave, and with that the marks.
void clean_environment() {
    for (const char* variable : {"LD_PRELOAD", "LD_AUDIT", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS",
                                 "CUDA_LAUNCH_BLOCKING"}) {
        unsetenv(variable);
    }
}

Fault lab_file_is_broken(const Exercise& exercise) {
    return {Cause::System, "",
            "One of the lab's own files for this exercise does not compile: see above. If you have changed a "
            "file in starter/" +
                exercise.facts.name +
                " that you do not hand in, undo that, or delete it and run `make update`."};
}

int grade(GradeOptions options) {
    clean_environment();
    fill_in_defaults(options);
    shield_own_memory();
    if (options.interactive) Progress::show();
    const Stopwatch stopwatch;
    Rubric rubric = read_rubric(options["rubric"]);
    // Whoever types `make grade` can read the rubric anyway.
    for (ExerciseRubric& exercise : rubric.exercises) exercise.shows_hidden |= options.interactive;
    const Submission submission(options["submission"]);
    std::vector<const ExerciseRubric*> chosen = choose_exercises(options, rubric, submission);
    if (options.basis) {
        print(join(describe_basis(options["rubric"], chosen), "\n") + "\n");
        return 0;
    }
    const std::optional<Case> replay = choose_replay(options, chosen);
    Harness harness(options.harness);
    if (options.skips_nvcc) harness.skip_nvcc();
    fs::create_directories(options["out"]);

    Grading grading;
    if (!options.class_exercises.empty()) {
        grading.notes.push_back("This is in a class's folder, so it is graded as the class was, by " +
                                options["rubric"] + ".");
    } else if (options["exercise"].empty()) {
        drop_those_not_handed_out(chosen, submission, grading.notes);
        for (const std::string& name : rubric.left_out) {
            grading.notes.push_back("The total leaves an exercise out: " + why_left_out(name));
        }
    }
    grading.seed = choose_seed(options["seed"]);
    std::string replay_arguments = harness.on_gpu() ? "" : " BACKEND=cpu";
    if (options["submission"] != "starter" && options.hidden.empty()) {
        replay_arguments += " SUBMISSION=" + shell_quote(options["submission"]);
    }
    Setting setting{rubric, harness, std::nullopt, grading.seed, options["out"], replay_arguments};
    std::optional<Harness> emulator;
    if (const fs::path beside = fs::path(options.harness).parent_path() / "checked";
        harness.on_gpu() && fs::exists(beside / "harness.ini")) {
        setting.emulator = &emulator.emplace(beside);
        emulator->skip_nvcc();
    }
    try {
        if (emulator) confine(options, *emulator);
        if (const std::string note = confine(options, harness); !note.empty()) grading.notes.push_back(note);
        setting.gpu = inspect_machine(options, harness, grading);
        if (setting.gpu) harness.build_only_for(setting.gpu->architecture);
    } catch (const MachineFault& error) {
        grading.fault = error.fault;
    }
    if (!replay || grading.fault) print(report_heading(grading));

    if (!grading.fault) {
        const auto has_code = [&](const ExerciseRubric* one) {
            return !submission.read_sources(*one->exercise).second;
        };
        const bool explains =
            options.explain && !replay && std::any_of(chosen.begin(), chosen.end(), has_code);
        const bool may_interpret = !harness.on_gpu() && !options.skips_nvcc;
        const std::optional<Harness> interpreted =
            explains || may_interpret ? find_interpreter(options) : std::nullopt;
        if (interpreted && may_interpret) setting.interpreter = &*interpreted;
        for (const ExerciseRubric* exercise : chosen) {
            const Lines only = split(options["only"], " ,");
            const Sources sources = submission.read_sources(*exercise->exercise).first;
            ComingExplainer explainer;
            if (explains && interpreted && has_code(exercise)) {
                explainer = start_explainer(setting, *interpreted, *exercise, submission, only);
            }
            grading.exercises.push_back(
                is_listed(options.unbuilt, exercise->exercise->facts.name)
                    ? not_graded(*exercise, only, lab_file_is_broken(*exercise->exercise))
                    : grade_exercise(setting, *exercise, submission, only, replay));
            // A wrong result has no level to explain, and its report must not wait for the explainer.
            const bool is_wrong = grading.exercises.back().marks[0].second.status == Status::Failed;
            if (explainer.valid() && !is_wrong) {
                explain_levels(std::move(explainer), grading.exercises.back());
            }
            print(report_exercise(grading.exercises.back()));
            if (options.interactive && options["submission"] == "starter" && !replay) {
                print(log_work(grading.exercises.back(), sources, grading.gpu));
            }
        }
        run_criteria(grading, options["out"] + "/junit.xml");
    }
    if (!replay) {
        grading.seconds = stopwatch.elapsed_ms() / 1000;
        print(report_ending(grading));
        write_results(grading, options["out"]);
        print("Saved in " + options["out"] + "/results.json\n");
    }
    return grading.is_graded() ? 0 : NOT_POSSIBLE;
}

// Where the whole does not build, each exercise is tried alone. Returns whether any can be graded.
bool build_harness(const std::string& variant, GradeOptions& options) {
    if (run_make({"harness-" + variant})) return true;
    const Lines names = split(variable("CHOSEN"));
    if (names.size() == 1 || !run_make({"harness-" + variant, "CHOSEN="})) return false;
    for (const std::string& name : names) {
        if (!run_make({"harness-" + variant, "CHOSEN=" + name})) options.unbuilt.push_back(name);
    }
    return options.unbuilt.size() < names.size();
}

int grade_as_typed(const Lines& more) {
    const Backend backend = choose_backend();
    GradeOptions options = read_options(
        Lines{"build/" + backend.grading_variant(), "--submission=" + variable("SUBMISSION"),
              "--exercise=" + variable("EXERCISE"), "--only=" + variable("ONLY"),
              "--seed=" + variable("SEED"), "--rubric=" + variable("RUBRIC"), "--out=" + output_folder("")} +
        more);
    options.interactive = true;
    options.values["probed"] = backend.facts;
    if (build_harness(backend.grading_variant(), options)) return grade(options);
    std::fprintf(
        stderr, "NOT GRADED: what your file is linked with could not be built. See above.%s\n",
        memory_is_tight() ? format(" There is little memory here. %s", SITE.more_memory).c_str() : "");
    return NOT_POSSIBLE;
}

int replay_as_typed(const Lines& /*arguments*/) {
    if (variable("CASE").empty()) {
        throw std::invalid_argument("copy the whole `make replay` line from a report; it has a CASE=.");
    }
    return grade_as_typed({"--case=" + variable("CASE")});
}

// A rubric or a submission that cannot be read is a wrong argument too.
template <Subcommand command>
int or_wrong_input(const Lines& arguments) {
    try {
        return command(arguments);
    } catch (const std::runtime_error& error) {
        throw std::invalid_argument(error.what());
    }
}

int mark(const Lines& arguments) {
    return grade(read_options(arguments));
}

const bool has_grade = register_command("grade", or_wrong_input<grade_as_typed>) &&
                       register_command("replay", or_wrong_input<replay_as_typed>) &&
                       register_command("mark", or_wrong_input<mark>);

}  // namespace
