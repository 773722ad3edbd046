// The grader. `make grade` and `make replay` run it from the lab's top folder.
//
//   grader HARNESS [--submission PATH] [--exercise NAMES] [--only CRITERIA] [--case CASE] [--seed N]
//          [--rubric FILE] [--out FOLDER] [--sandbox] [--hide PATH]... [--user NAME] [--explain] [--basis]
//          [--no-nvcc] [--interactive] [--probed FACTS]
//
// Exit code: 0 when grading worked, whatever the marks; 2 for a wrong argument or rubric; 3 for "not graded".
#include <getopt.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "grader/building/origin.hpp"
#include "grader/criteria.hpp"
#include "grader/explain/in_grading.hpp"
#include "grader/explain/setup.hpp"
#include "grader/marking/grade.hpp"
#include "grader/process/progress.hpp"
#include "grader/report/json.hpp"
#include "grader/report/text.hpp"
#include "grader/rubric/basis.hpp"
#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

constexpr int WRONG_INPUT = 2, NOT_GRADED = 3;

struct Options {
    std::string harness;
    std::map<std::string, std::string> values = {{"submission", "starter"}, {"out", "build/grade"}};
    Lines class_exercises;
    Lines hidden;
    bool sandbox = false;
    bool explain = false;   // say why levels were missed
    bool asks_nvcc = true;  // on the emulator, whether a file is CUDA
    bool interactive =
        false;  // someone has typed `make grade`: show progress, and mind where the submission is from
    bool basis = false;  // print what decides the marks, and grade nothing

    std::string operator[](const std::string& name) const {
        return values.count(name) > 0 ? values.at(name) : "";
    }
};

// An empty value means the default, so that the Makefile can pass its variables as they are.
Options read_options(int argc, char** argv) {
    std::vector<option> known = {{"sandbox", no_argument, nullptr, 0},
                                 {"explain", no_argument, nullptr, 0},
                                 {"no-nvcc", no_argument, nullptr, 0},
                                 {"interactive", no_argument, nullptr, 0},
                                 {"basis", no_argument, nullptr, 0}};
    for (const char* name :
         {"submission", "exercise", "only", "case", "seed", "rubric", "out", "hide", "user", "probed"}) {
        known.push_back({name, required_argument, nullptr, 0});
    }
    known.push_back({});
    Options options;
    for (int index = 0, status = 0; (status = getopt_long(argc, argv, "", known.data(), &index)) != -1;) {
        if (status != 0) throw std::invalid_argument("run the grader through `make grade`");
        const std::string name = known[index].name;
        if (name == "sandbox") {
            options.sandbox = true;
        } else if (name == "explain") {
            options.explain = true;
        } else if (name == "no-nvcc") {
            options.asks_nvcc = false;
        } else if (name == "interactive") {
            options.interactive = true;
        } else if (name == "basis") {
            options.basis = true;
        } else if (name == "hide") {
            options.hidden.emplace_back(optarg);
        } else if (*optarg != 0) {
            options.values[name] = optarg;
        }
    }
    if (optind + 1 != argc) throw std::invalid_argument("run the grader through `make grade`");
    options.harness = argv[optind];
    return options;
}

// An appeal repeats the class's grading.
void fill_in_defaults(Options& options) {
    if (const Origin origin(options["submission"]); options.interactive && origin.is_in_a_class()) {
        const ClassTerms terms = origin.class_terms(options["rubric"], options["exercise"]);
        options.values["rubric"] = terms.rubric;
        options.values.emplace("seed", terms.seed);
        options.class_exercises = split(terms.exercises);
    }
    options.values.emplace("rubric", "grader/rubric.ini");
}

std::uint64_t choose_seed(const std::string& text) {
    if (text.empty()) return std::random_device()() % 1000000;
    if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos) {
        throw std::invalid_argument("SEED must be a whole number of at most 15 digits, not '" + text + "'");
    }
    return std::stoull(text);
}

std::vector<const ExerciseRubric*> choose_exercises(const Options& options, const Rubric& rubric,
                                                    const Submission& submission) {
    std::vector<const ExerciseRubric*> chosen;
    for (const std::string& name : split(options["exercise"], " ,")) chosen.push_back(&rubric.of(name));
    if (chosen.empty()) {
        std::vector<const Exercise*> candidates;
        for (const std::string& name : options.class_exercises)
            candidates.push_back(rubric.of(name).exercise);
        for (const Exercise* found :
             submission.exercises_in(candidates.empty() ? rubric.all_exercises() : candidates)) {
            chosen.push_back(&rubric.of(found->facts.name));
        }
    }
    Lines criteria;
    for (const ExerciseRubric* exercise : chosen) {
        for (const Criterion& criterion : exercise->criteria) criteria.push_back(criterion.name);
    }
    for (const std::string& name : split(options["only"], " ,")) {
        if (!is_listed(criteria, name)) {
            throw std::invalid_argument("there is no criterion '" + name +
                                        "'. Choose from: " + join(criteria, ", "));
        }
    }
    return chosen;
}

// `make submit` packs even untouched files, so a missing one points to a pack without that exercise.
void drop_those_not_handed_out(std::vector<const ExerciseRubric*>& chosen, const Submission& submission,
                               Lines& notes) {
    std::vector<const ExerciseRubric*> kept;
    Lines absent;
    for (const ExerciseRubric* one : chosen) {
        const std::string file = one->exercise->file();
        if (one->is_optional && submission.read(*one->exercise, file).second.cause == Cause::Missing) {
            absent.push_back(file);
        } else {
            kept.push_back(one);
        }
    }
    if (kept.empty() || absent.empty()) return;
    chosen = kept;
    notes.push_back("Where there is no " + join(absent, " or ") + ", the total leaves that exercise out.");
}

std::optional<Case> choose_replay(const Options& options, const std::vector<const ExerciseRubric*>& chosen) {
    if (options["case"].empty()) return std::nullopt;
    if (chosen.size() != 1) throw std::invalid_argument("a case belongs to one exercise. Add EXERCISE=name.");
    Case input = chosen[0]->exercise->facts.parameters.parse(options["case"]);
    chosen[0]->exercise->validate(input);
    return input;
}

// Returns a note, if there is one.
std::string confine(const Options& options, Harness& harness) {
    if (options.sandbox) harness.use_sandbox(options.hidden);
    harness.use_user(options["user"]);
    return options.interactive ? Origin(options["submission"]).confine(harness) : "";
}

std::optional<Gpu> inspect_machine(const Options& options, const Harness& harness, Grading& grading) {
    if (!harness.on_gpu()) {
        grading.notes.push_back("Speed is never scored here. For a GPU, run on the cluster:\n    " +
                                harness.srun() + " make grade");
        return std::nullopt;
    }
    Gpu gpu = options["probed"].empty() || !options.class_exercises.empty() ? probe_gpu(harness)
                                                                            : read_gpu(options["probed"]);
    grading.gpu = gpu.name;
    return gpu;
}

// Grading does without the PTX interpreter where that is not built, or cannot be confined.
std::optional<Harness> find_interpreter(const Options& options) {
    try {
        Harness interpreted(INTERPRETED_HARNESS);
        confine(options, interpreted);
        return interpreted;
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

// These would change how compilers, checkers or CUDA behave, and with that the marks.
void clean_environment() {
    for (const char* variable : {"LD_PRELOAD", "LD_AUDIT", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS",
                                 "CUDA_LAUNCH_BLOCKING"}) {
        unsetenv(variable);
    }
}

int grade(Options options) {
    clean_environment();
    fill_in_defaults(options);
    shield_own_memory();
    if (options.interactive) Progress::show();
    const Stopwatch stopwatch;
    const Rubric rubric = read_rubric(options["rubric"]);
    const Submission submission(options["submission"]);
    std::vector<const ExerciseRubric*> chosen = choose_exercises(options, rubric, submission);
    if (options.basis) {
        print(join(describe_basis(options["rubric"], chosen), "\n") + "\n");
        return 0;
    }
    const std::optional<Case> replay = choose_replay(options, chosen);
    Harness harness(options.harness);
    if (!options.asks_nvcc) harness.skip_nvcc();
    fs::create_directories(options["out"]);

    Grading grading;
    if (!options.class_exercises.empty()) {
        grading.notes.push_back("This is in a class's folder, so it is graded as the class was, by " +
                                options["rubric"] + ".");
    } else if (options["exercise"].empty()) {
        drop_those_not_handed_out(chosen, submission, grading.notes);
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
        const std::optional<Harness> interpreted = explains ? find_interpreter(options) : std::nullopt;
        for (const ExerciseRubric* exercise : chosen) {
            const Lines only = split(options["only"], " ,");
            ComingExplainer explainer;
            if (interpreted && has_code(exercise)) {
                explainer = start_explainer(setting, *interpreted, *exercise, submission, only);
            }
            grading.exercises.push_back(grade_exercise(setting, *exercise, submission, only, replay));
            if (explainer.valid()) explain_levels(std::move(explainer), grading.exercises.back());
            print(report_exercise(grading.exercises.back()));
        }
        run_criteria(grading, options["out"] + "/junit.xml");
    }
    if (!replay) {
        grading.seconds = stopwatch.elapsed_ms() / 1000;
        print(report_ending(grading));
        write_results(grading, options["out"]);
        print("Saved in " + options["out"] + "/results.json\n");
    }
    return grading.is_graded() ? 0 : NOT_GRADED;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return grade(read_options(argc, argv));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return WRONG_INPUT;
    }
}
