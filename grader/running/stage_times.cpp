#include "grader/running/stage_times.hpp"

#include <filesystem>
#include <set>

#include "grader/process/file_lock.hpp"
#include "grader/process/progress.hpp"
#include "grader/running/paired_benchmark.hpp"
#include "grader/running/stages.hpp"
#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

// Of all that the times depend on besides the GPU. The workers themselves differ from one build to the next.
std::string fingerprint(const Harness& harness, const Exercise& exercise, const Case& workload) {
    const std::string& name = exercise.facts.name;
    std::set<std::string> files = {exercise.baseline_source()};
    for (const std::string& stage : harness.stages(exercise)) {
        files.insert("solutions/" + name + "/" + stage + ".cu");
    }
    for (const std::string& folder : {"starter/" + name, std::string("starter/common")}) {
        for (const auto& file : fs::directory_iterator(folder)) {
            if (file.path().extension() == ".hpp") files.insert(file.path());
        }
    }
    std::string text = harness.toolchain() + exercise.id(workload);
    for (const std::string& file : files) text += read_file(file);
    return format("%s-%zx", name.c_str(), std::hash<std::string>()(text));
}

std::pair<GpuKind, StageTimes> read_times(const std::string& path) {
    const std::vector<IniSection> file = read_ini(path);
    StageTimes times{file[0].required("baseline_ms").number()};
    for (const IniEntry& entry : file.at(1).entries) times.stages.push_back({entry.key, entry.number()});
    return {{file[0].text("gpu"), file[0].required("sms").whole_number(0, 100000)}, times};
}

void write_times(const std::string& path, const GpuKind& gpu, const StageTimes& times) {
    std::string text = format("gpu = %s\nsms = %d\nbaseline_ms = %.4g\n\n[ratios to the baseline]\n",
                              gpu.name.c_str(), gpu.sms, times.baseline_ms);
    for (const StageRatio& stage : times.stages) {
        text += format("%s = %.4g\n", stage.name.c_str(), stage.ratio);
    }
    write_file(path, text);
}

void require_idle(const Gpu& gpu) {
    if (others_hold(gpu)) refuse_if_busy(gpu);
}

}  // namespace

StageTimer::StageTimer(const Harness& harness, const Rubric& rubric, const ExerciseRubric& exercise,
                       Case workload)
    : harness_(harness),
      rubric_(rubric),
      exercise_(exercise),
      workload_(std::move(workload)),
      folder_(fs::path(harness.folder()).parent_path() / "stage-times" /
              fingerprint(harness, *exercise.exercise, workload_)) {}

StageTimes StageTimer::measure(const Gpu& gpu) const {
    constexpr double STEADY = 0.02;  // a larger spread takes more pairs
    const Exercise& exercise = *exercise_.exercise;
    const Progress progress("timing the solutions of " + exercise.facts.name + ", once for this GPU");
    Worker baseline = stage_worker(harness_, exercise, "baseline");
    StageTimes times;
    for (const std::string& stage : harness_.stages(exercise)) {
        const auto worker = std::make_shared<Worker>(stage_worker(harness_, exercise, stage));
        PairedBenchmark benchmark({exercise_, worker, true, 1}, baseline, workload_);
        benchmark.time_until(rubric_.pairs);
        if (!benchmark.fault && benchmark.spread() > STEADY) benchmark.time_until(rubric_.most_pairs);

        // An early stage may not do this work yet, or refuse it. Anything else must not go into a threshold.
        const Cause cause = benchmark.fault.cause;
        if (cause != Cause::None && cause != Cause::WrongResult && cause != Cause::Threw &&
            cause != Cause::NotWritten) {
            throw MachineFault(
                {Cause::CannotRun, "",
                 "The solution " + stage + " on the " + gpu.name + ": " + benchmark.fault.sentence()});
        }
        times.stages.push_back({technique(stage), benchmark.fault ? 0 : benchmark.ratio()});
        if (!benchmark.fault) {
            times.baseline_ms = benchmark.median_of(&PairedBenchmark::Pair::baseline, &Times::kernel_ms);
        }
    }
    return times;
}

StageTimes StageTimer::anew_on(const Gpu& gpu) const {
    require_idle(gpu);
    const StageTimes times = measure(gpu);
    require_idle(gpu);
    fs::create_directories(folder_);
    write_times(path_for(gpu.kind()), gpu.kind(), times);
    return read_times(path_for(gpu.kind())).second;  // rounded, as every later grading finds it
}

StageTimes StageTimer::on(const Gpu& gpu, const std::function<void()>& free_the_gpu) const {
    const std::string path = path_for(gpu.kind());
    if (fs::exists(path)) return read_times(path).second;
    free_the_gpu();
    fs::create_directories(folder_);
    const FileLock lock(path +
                        ".lock");  // so that tasks which start together give a class one set of thresholds
    return fs::exists(path) ? read_times(path).second : anew_on(gpu);
}

std::vector<std::pair<GpuKind, StageTimes>> StageTimer::all_kept() const {
    std::vector<std::pair<GpuKind, StageTimes>> kept;
    std::error_code none;
    for (const auto& file : fs::directory_iterator(folder_, none)) {
        if (file.path().extension() == ".ini") kept.push_back(read_times(file.path()));
    }
    return kept;
}
