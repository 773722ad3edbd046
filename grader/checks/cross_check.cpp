#include "grader/checks/cross_check.hpp"

#include <algorithm>

#include "grader/marking/memory.hpp"

namespace {

// The emulator's race check is exact where __syncthreads is all that orders threads, and where the code takes
// the same path on every GPU. A word in a comment counts too, which only costs time.
bool may_hide_a_race(const Sources& sources) {
    return std::any_of(sources.begin(), sources.end(), [](const auto& source) {
        const std::string text = replace_all(source.second, "__syncthreads", "");
        const Lines words = {"_sync",
                             "fence",
                             "_async",
                             "cooperative_groups",
                             "cuda::",
                             "cudaGetDeviceProperties",
                             "cudaDeviceGetAttribute",
                             "cudaFuncGetAttributes",
                             "cudaOccupancy"};
        return std::any_of(words.begin(), words.end(),
                           [&](const auto& word) { return contains(text, word); });
    });
}

}  // namespace

CrossCheck cross_check(const Session& session, const std::vector<Case>& cases) {
    CrossCheck outcome;
    session.use_emulator([&](const Session& emulated, Examiner& examiner) {
        CallOptions options;
        bool all_are_right = true;
        for (const Case& input : cases) {
            const Trial trial = examiner.run(input, options);
            all_are_right &= trial.passed();
            const Finding* clue = trial.reply.find(Finding::StreamOrder);
            if (clue != nullptr && !trial.passed()) {
                outcome.faults = {hint_of(*clue)};
                return;
            }
            // Further cases would show what follows from the mistake, and that could take the blame.
            if (trial.reply.worker_ended || (!trial.passed() && examiner.findings.has_sure_faults())) break;
            options.thread_order = (options.thread_order + 1) % THREAD_ORDERS;
        }
        check_own_arrays(emulated, examiner, cases);
        weigh_unwritten_reads(emulated, examiner, cases);
        outcome = {
            examiner.findings.faults(),
            all_are_right && !may_hide_a_race(session.submission.read_sources(session.exercise).first)};
    });
    return outcome;
}
