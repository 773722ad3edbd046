#include "grader/commands/grade_options.hpp"

#include <random>

#include "grader/building/origin.hpp"
#include "grader/core/lab_files.hpp"

GradeOptions read_options(const Lines& arguments) {
    GradeOptions options;
    options.harness = arguments.at(0);
    const std::map<std::string, bool*> switches = {{"--sandbox", &options.sandbox},
                                                   {"--explain", &options.explain},
                                                   {"--no-nvcc", &options.skips_nvcc},
                                                   {"--basis", &options.basis}};
    for (const std::string& word : Lines(arguments.begin() + 1, arguments.end())) {
        const std::string name = word.substr(0, word.find('=')),
                          value = word.substr(std::min(name.size() + 1, word.size()));
        if (switches.count(word) > 0) {
            *switches.at(word) = true;
        } else if (name == "--hide") {
            options.hidden.push_back(value);
        } else if (!is_listed({"--submission", "--exercise", "--only", "--case", "--seed", "--rubric",
                               "--out", "--user"},
                              name)) {
            throw std::invalid_argument("there is no option " + name);
        } else if (!value.empty()) {
            options.values[name.substr(2)] = value;
        }
    }
    return options;
}

void fill_in_defaults(GradeOptions& options) {
    if (const Origin origin(options["submission"]); options.interactive && origin.is_in_a_class()) {
        const ClassTerms terms = origin.class_terms(options["rubric"], options["exercise"]);
        options.values["rubric"] = terms.rubric;
        options.values.emplace("seed", terms.seed);
        options.class_exercises = split(terms.exercises);
    }
    options.values.emplace("rubric", lab_file("grader/rubric.ini"));
}

std::uint64_t choose_seed(const std::string& text) {
    if (text.empty()) return std::random_device()() % 1000000;
    if (text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos) {
        throw std::invalid_argument("SEED must be a whole number of at most 15 digits, not '" + text + "'");
    }
    return std::stoull(text);
}

std::vector<const ExerciseRubric*> choose_exercises(const GradeOptions& options, const Rubric& rubric,
                                                    const Submission& submission) {
    std::vector<const ExerciseRubric*> chosen;
    for (const std::string& name : split(options["exercise"], " ,")) chosen.push_back(&rubric.of(name));
    if (chosen.empty()) {
        std::vector<const Exercise*> candidates;
        for (const std::string& name : options.class_exercises) {
            candidates.push_back(rubric.of(name).exercise);
        }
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

std::optional<Case> choose_replay(const GradeOptions& options,
                                  const std::vector<const ExerciseRubric*>& chosen) {
    if (options["case"].empty()) return std::nullopt;
    if (chosen.size() != 1) throw std::invalid_argument("a case belongs to one exercise. Add EXERCISE=name.");
    Case input = chosen[0]->exercise->facts.parameters.parse(options["case"]);
    chosen[0]->exercise->validate(input);
    return input;
}
