#include "grader/checks/overlap.hpp"

#include <algorithm>

#include "grader/marking/failure.hpp"
#include "grader/rubric/cases.hpp"

Mark judge_overlap(const std::vector<PairedBenchmark::Pair>& pairs, const Reply& last_call,
                   double threshold) {
    constexpr double MOST_PAGEABLE = 0.1;  // of the bytes, which leaves room for tables
    for (const Step step : {Upload, Download}) {
        double pageable_bytes = 0;
        for (const Activity& copy : last_call.activities) {
            if (copy.step == step && copy.is_pageable != 0) pageable_bytes += static_cast<double>(copy.bytes);
        }
        if (pageable_bytes >= MOST_PAGEABLE * static_cast<double>(last_call.bytes_moved(step))) {
            return Mark::failed(format("the %s is not a copy with pinned memory", STEP_NAMES[step]));
        }
    }

    // The best call counts, because a host that stalls can only leave the streams empty.
    const auto share = [](const Times& times) { return times.overlap_ms / times.kernel_ms; };
    const Times& best = std::max_element(pairs.begin(), pairs.end(), [&](const auto& a, const auto& b) {
                            return share(a.student) < share(b.student);
                        })->student;
    const std::string summary = format("the memory is pinned, and overlapping saves %.2f ms; needs %.2f ms",
                                       best.overlap_ms, threshold * best.kernel_ms);
    if (share(best) >= threshold) return Mark::passed(summary);
    return Mark::failed(summary, {{"no overlap",
                                   "Uploads, kernels and downloads wait for each other. Cut the image into "
                                   "bands, and queue them all with cudaMemcpyAsync on several streams before "
                                   "you wait. Work on one stream runs in order, and cudaMemcpy waits."}});
}

namespace {

class Overlap : public Check {
public:
    Overlap(const IniSection& section, const ExerciseRubric& rubric)
        : workload_(read_workload(section, rubric)),
          threshold_(section.required("threshold").number(0.001)) {}

    Needs needs() const override { return Needs::Gpu; }

    Verdict run(Session& session, const Criterion& /*criterion*/,
                const Verdicts& /*earlier*/) const override {
        PairedBenchmark& benchmark = session.benchmark(workload_);
        benchmark.time_until(session.setting.rubric.pairs);
        if (benchmark.fault) return failed_benchmark(session, benchmark);
        return judge_overlap(benchmark.pairs, benchmark.last_reply, threshold_);
    }

private:
    Case workload_;
    double threshold_;
};

const bool has_overlap = register_check<Overlap>("overlap", {"workload", "threshold"});

}  // namespace
