// Thresholds that stand in files. `make calibrate` writes grader/calibration/GPU.ini, and `make dist` keeps
// what each pack has stated in handed-out/ below that. Both have a line `KEY = NUMBER` for each figure.
#pragma once

#include "grader/rubric/rubric.hpp"

// GPUs of one name differ in speed where a job gets only a part of one.
struct GpuKind {
    std::string name;
    int sms = 0;  // that the job's kernels run on

    std::string stem() const;  // "nvidia-h200-132-sms"
};

// A threshold holds only while the rubric has the workload and the figure that it was measured for.
std::string calibration_key(const Exercise& exercise, const Criterion& criterion);

// Of the baseline's kernel time in ms.
std::string baseline_key(const Exercise& exercise, const Case& workload);

using Figures = std::map<std::string, double>;  // by their keys

class Calibrations {
public:
    explicit Calibrations(const GpuKind& gpu);
    Calibrations(const GpuKind& gpu, const std::string& sites_gpu, const std::string& folder);

    const std::string calibration_path, handed_out_path;
    Figures calibrated, handed_out;  // for this very GPU

    // Slurm hands out any GPU that bears the site's name, such as V100, and a handout states one figure for
    // them all. So this is `threshold`, or less if a file of this GPU or of such a namesake asks for less.
    double at_most_stated(const std::string& key, double threshold) const;

private:
    std::vector<Figures> stated_;
};

// Empty where there is no such file.
Figures read_figures(const std::string& path);

// The key with which a calibration says how many SMs it was made on.
inline const std::string SMS_KEY = "sms";
