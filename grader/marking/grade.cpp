#include "grader/marking/grade.hpp"

#include <algorithm>
#include <filesystem>

#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t LARGEST_SOURCE_BYTES = 4 << 20;

using Check = Mark (*)(Session&, const Criterion&);
const std::map<std::string, Check> CHECKS = {{"results", check_results},
                                             {"speed", check_speed},
                                             {"overlap", check_overlap},
                                             {"times", check_times},
                                             {"checked-calls", check_checked_calls},
                                             {"square-blocks", check_square_blocks}};

Mark* mark_of(ExerciseResult& result, const std::string& name) {
    for (auto& [criterion, mark] : result.marks) {
        if (criterion->name == name) return &mark;
    }
    return nullptr;
}

std::vector<const Criterion*> select_criteria(const ExerciseRubric& rubric, Lines wanted) {
    std::vector<const Criterion*> selected;
    const bool all = wanted.empty();
    for (auto criterion = rubric.criteria.rbegin(); criterion != rubric.criteria.rend(); ++criterion) {
        if (!all && !is_listed(wanted, criterion->name) && criterion->name != "correct") continue;
        selected.insert(selected.begin(), &*criterion);
        wanted.insert(wanted.end(), criterion->needs.begin(), criterion->needs.end());
    }
    return selected;
}

// The mark of a criterion that `needs` or `implied_by` settles without a check.
std::optional<Mark> settled_mark(ExerciseResult& result, const Criterion& criterion) {
    for (const std::string& name : criterion.implied_by) {
        const Mark* other = mark_of(result, name);
        if (other != nullptr && other->status == Status::Passed) return Mark::passed("earned with " + name);
    }
    for (const std::string& name : criterion.needs) {
        const Status status = mark_of(result, name)->status;
        if (status != Status::Passed) {
            return Mark{status, status == Status::NotRun ? "speed needs a GPU" : "needs " + name + " first"};
        }
    }
    return std::nullopt;
}

// Returns the file's text, or else why there is none.
std::pair<std::string, std::string> read_student_file(const Submission& submission, const Exercise& exercise,
                                                      const std::string& name) {
    const std::optional<std::string> path = submission.find(exercise, name);
    if (!path) return {"", "the submission has no " + name};
    if (fs::file_size(*path) > LARGEST_SOURCE_BYTES) return {"", name + " is larger than the limit of 4 MB"};
    return {read_file(*path), ""};
}

// `obstacle` is a line that says why there is no worker, and then the compiler's errors if it gave any.
Mark unbuilt(const std::string& obstacle) {
    const std::size_t end = obstacle.find('\n');
    if (end == std::string::npos) return Mark::failed(obstacle);
    return {Status::Failed,
            obstacle.substr(0, end),
            obstacle.substr(end + 1),
            {{"does not compile", "Mend the first error first. The others often follow from it."}}};
}

// Student's text may mention the temporary folder, which means nothing to them and differs each run.
void forget_folder(ExerciseResult& result, const ScratchFolder& scratch) {
    for (auto& [criterion, mark] : result.marks) {
        for (std::string* text : {&mark.summary, &mark.details}) {
            *text = replace_all(*text, scratch.path() + "/", "");
        }
    }
}

void run_checks(const Setting& setting, const Submission& submission,
                const std::vector<const Criterion*>& criteria, const std::optional<Case>& replay,
                ExerciseResult& result) {
    const Exercise& exercise = *result.rubric->exercise;
    const ScratchFolder scratch;
    auto [source, obstacle] = read_student_file(submission, exercise, exercise.file());
    if (obstacle.empty()) obstacle = setting.harness.build(exercise, source, scratch, setting.rubric.build);
    Session session(setting, scratch, result);

    for (const Criterion* criterion : criteria) {
        Mark mark;
        if (criterion->check == "job-script") {
            const auto [script, problem] = read_student_file(submission, exercise, criterion->file);
            mark = problem.empty() ? check_job_script(script, *criterion) : Mark::failed(problem);
        } else if (!obstacle.empty()) {
            mark = result.marks.empty() ? unbuilt(obstacle) : Mark::failed("nothing to run");
        } else if (const std::optional<Mark> settled = settled_mark(result, *criterion)) {
            mark = *settled;
        } else if (criterion->needs_a_gpu() && !setting.card) {
            mark = {Status::NotRun, "speed needs a GPU"};
        } else {
            mark = replay ? replay_case(session, *replay) : CHECKS.at(criterion->check)(session, *criterion);
        }
        result.marks.emplace_back(criterion, mark);
    }

    if (!session.disqualification.empty()) result.marks[0].second = Mark::failed(session.disqualification);
    for (auto& [criterion, mark] : result.marks) {  // again, now that the later marks are known
        const std::optional<Mark> settled =
            obstacle.empty() ? settled_mark(result, *criterion) : std::nullopt;
        if (settled && settled->status != mark.status) mark = *settled;
        for (const std::string& name : criterion->implied_by) {
            const Mark* other = mark_of(result, name);
            if (mark.status == Status::Failed && other != nullptr && other->status == Status::NotRun) {
                mark.summary += " (on a GPU, passing " + name + " earns this too)";
            }
        }
    }
    const bool has_speed = std::any_of(criteria.begin(), criteria.end(),
                                       [](const Criterion* criterion) { return criterion->needs_a_gpu(); });
    if (setting.card && result.marks[0].second.status == Status::Passed && !replay &&
        (has_speed || criteria.size() == result.rubric->criteria.size())) {
        result.profile = describe_profile(session);
    }
    for (const std::string& warning : session.examiner.warnings) result.warnings.push_back(warning);
    forget_folder(result, scratch);
}

// Before a failure counts, the card must still work, and a missed threshold must not be others' doing.
void rule_out_the_machine(const Setting& setting, const Card& card, ExerciseResult& result) {
    bool ran_and_failed = false, measured = false, missed = false;
    for (const auto& [criterion, mark] : result.marks) {
        ran_and_failed |= mark.status == Status::Failed &&
                          (contains(mark.summary, "cudaError") || contains(mark.summary, "time limit") ||
                           contains(mark.summary, "crashed"));
        measured |= mark.ratio > 0;
        missed |= mark.ratio > 0 && mark.status == Status::Failed;
    }
    if (ran_and_failed) probe_card(setting.harness);
    if (!(measured || ran_and_failed) || !others_hold(card)) return;
    result.flags.emplace_back("the card was in use by other processes, which may have changed the times.");
    if (measured && others_keep_busy(card)) {
        throw MachineFault(
            std::string("Other processes keep the GPU busy, so speed cannot be measured fairly") +
            (missed ? "" : ", and a pass might be undeserved") + ". Grade again on a GPU of your own:\n    " +
            setting.harness.srun() + " make grade");
    }
}

}  // namespace

Submission::Submission(std::string path) : path_(std::move(path)) {
    if (!fs::exists(path_)) throw std::invalid_argument("the submission " + path_ + " does not exist");
}

std::vector<const ExerciseRubric*> Submission::exercises_in(const Rubric& rubric) const {
    const bool is_folder = fs::is_directory(path_);
    const std::string text = is_folder ? "" : read_file(path_);
    std::vector<const ExerciseRubric*> found;
    for (const ExerciseRubric& exercise : rubric.exercises) {
        if (!is_folder && fs::path(path_).filename() == exercise.exercise->file()) return {&exercise};
        if (is_folder || contains(text, "void " + exercise.exercise->function())) found.push_back(&exercise);
    }
    if (!is_folder && found.size() != 1) {
        throw std::invalid_argument("cannot tell which exercise " + path_ + " is for. Add EXERCISE=name.");
    }
    return found;
}

std::optional<std::string> Submission::find(const Exercise& exercise, const std::string& name) const {
    const bool is_folder = fs::is_directory(path_);
    if (!is_folder && name == exercise.file()) return path_;
    const fs::path folder = is_folder ? fs::path(path_) : fs::path(path_).parent_path();
    for (const fs::path& place : {folder / name, folder / exercise.facts.name / name,
                                  folder / "starter" / exercise.facts.name / name}) {
        if (fs::is_regular_file(place)) return place;
    }
    return std::nullopt;
}

ExerciseResult grade_exercise(const Setting& setting, const ExerciseRubric& rubric,
                              const Submission& submission, const Lines& only,
                              const std::optional<Case>& replay) {
    const std::vector<const Criterion*> criteria = select_criteria(rubric, replay ? Lines{"correct"} : only);
    ExerciseResult result;
    result.rubric = &rubric;
    try {
        run_checks(setting, submission, criteria, replay, result);
        if (setting.card) rule_out_the_machine(setting, *setting.card, result);
    } catch (const std::runtime_error& fault) {  // ours or the system's; the student's stay in the worker
        result.fault = fault.what();
        result.marks.clear();
        for (const Criterion* criterion : criteria) {
            result.marks.emplace_back(criterion, Mark{Status::NotGraded, result.fault});
        }
    }
    return result;
}
