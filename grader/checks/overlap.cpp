// check = overlap: the copies use pinned memory, and run beside other work. How long a copy takes depends on
// whatever else the host is doing, so the mark goes by what the trace shows, not by a speed.
#include <algorithm>

#include "grader/checks/checks.hpp"

Mark judge_overlap(const std::vector<Contest::Pair>& pairs, const Reply& last_call, const Criterion& criterion) {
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
                                       best.overlap_ms, criterion.threshold * best.kernel_ms);
    if (share(best) >= criterion.threshold) return Mark::passed(summary);
    return Mark::failed(summary, {{"no overlap",
                                   "Uploads, kernels and downloads wait for each other. Cut the image into "
                                   "bands, and queue them all with cudaMemcpyAsync on several streams before "
                                   "you wait. Work on one stream runs in order, and cudaMemcpy waits."}});
}

Mark check_overlap(Session& session, const Criterion& criterion) {
    Contest& contest = session.contest(criterion.workload);
    contest.run_until(session.setting.rubric.pairs);
    if (!contest.problem.empty()) return failed_contest(session, criterion, contest);
    return judge_overlap(contest.pairs, contest.last_reply, criterion);
}
