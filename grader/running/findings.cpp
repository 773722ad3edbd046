#include "grader/running/findings.hpp"

#include <algorithm>

namespace {

constexpr std::ptrdiff_t MOST_OF_A_KIND = 2;

std::string sentence(const Finding& finding) {
    Lines words =
        split((finding.place[0] == 0 ? "" : std::string(finding.place) + ": ") + finding.text, " \t\r\n");
    for (std::string& word : words) {
        word = excerpt(starts_with(word, "/") ? word.substr(word.rfind('/') + 1) : word, 1);
    }
    return join(words, " ");
}

// As in "index 32 out of bounds for type 'float [32]'".
bool is_an_index(const Finding& finding) {
    return finding.kind == Finding::UndefinedBehaviour && starts_with(finding.text, "index ");
}

const char* tag_of(Finding::Kind kind) {
    switch (kind) {
    case Finding::Race:
    case Finding::WarpRace:
        return "race";
    case Finding::Unwritten:
        return "uninitialised memory";
    case Finding::InPlace:
        return "filtering in place";
    case Finding::Misuse:
        return "misuse of CUDA";
    case Finding::FailedCall:
        return "failed call";
    case Finding::StreamOrder:
        return "missing wait";
    case Finding::ShortCopy:
        return "short copy";
    case Finding::DivisionByZero:
        return "division by zero";
    case Finding::ByteFill:
        return "cudaMemset sets bytes";
    case Finding::IdleLane:
        return "missing threads";
    case Finding::UndefinedBehaviour:
        return "undefined behaviour";
    case Finding::Endless:
        return "endless wait";
    case Finding::Fragments:
        return "layout of a fragment";
    case Finding::StaleRead:
        return "missing fence";
    case Finding::Barrier:
        return "barrier";
    default:
        return "memory error";
    }
}

}  // namespace

Hint hint_of(const Finding& finding) {
    return {tag_of(finding.kind), sentence(finding)};
}

void Findings::add(const std::vector<Finding>& more, const std::string& input) {
    for (const Finding& finding : more) {
        const auto is_alike = [&](const Finding& known) { return known.kind == finding.kind; };
        const auto is_same = [&](const Finding& known) {
            return is_alike(known) && std::string_view(known.place) == finding.place;
        };
        if (finding.kind < Finding::FailedCall &&
            std::count_if(all_.begin(), all_.end(), is_alike) < MOST_OF_A_KIND &&
            std::none_of(all_.begin(), all_.end(), is_same)) {
            all_.push_back({finding, input});
        }
    }
}

void Findings::forget(Finding::Kind kind) {
    all_.erase(std::remove_if(all_.begin(), all_.end(), [&](const Finding& one) { return one.kind == kind; }),
               all_.end());
}

bool Findings::has(Finding::Kind kind) const {
    return std::any_of(all_.begin(), all_.end(),
                       [&](const Finding& finding) { return finding.kind == kind; });
}

bool Findings::is_a_fault(const Finding& finding) const {
    return finding.kind != Finding::UndefinedBehaviour &&
           !(finding.kind == Finding::Unwritten && unwritten_is_harmless);
}

std::vector<Findings::Kept> Findings::telling() const {
    Finding::Kind first = Finding::Launched;
    for (const Finding& finding : all_) {
        if (is_a_fault(finding)) first = std::min(first, finding.kind);
    }
    if (has(Finding::StaleRead)) first = Finding::StaleRead;  // confirmed where nothing else was wrong
    const auto is_first = [&](const Finding& finding) { return finding.kind == first; };
    const auto start = std::find_if(all_.begin(), all_.end(), is_first);
    if (start == all_.end()) return {};

    // A value that nothing wrote may have become the bad index, and a race may be why it was not there yet.
    const auto earlier = [&](Finding::Kind kind) {
        return std::find_if(all_.begin(), start, [&](const Kept& one) {
            return one.kind == kind && is_a_fault(one) && one.input == start->input;
        });
    };
    std::vector<Kept> told;
    if (first == Finding::MemoryError && earlier(Finding::Unwritten) != start) {
        const auto race = earlier(earlier(Finding::Race) != start ? Finding::Race : Finding::WarpRace);
        told.push_back(race != start ? *race : *earlier(Finding::Unwritten));
    }
    const bool has_two_ends =
        first == Finding::Race || first == Finding::WarpRace || first == Finding::InPlace;
    std::copy_if(start, has_two_ends ? start + 1 : all_.end(), std::back_inserter(told), is_first);
    return told;
}

Hints Findings::faults() const {
    Hints hints;
    for (const Kept& finding : telling()) {
        hints.push_back(hint_of(finding));
        for (const Finding& other : all_) {
            if (is_an_index(other) && std::string_view(other.place) == finding.place &&
                finding.kind == Finding::MemoryError) {
                hints.back().text += " On that line: " + excerpt(other.text, 1) + ".";
            }
        }
        // The report may show another case, in which this thread does nothing wrong.
        if (!finding.input.empty() && contains(finding.text, "thread (")) {
            hints.back().text += " This was at " + finding.input + ".";
        }
    }
    return hints;
}

Hints Findings::sure_faults() const {
    Findings sure = *this;
    sure.unwritten_is_harmless = true;
    return sure.faults();
}

std::optional<Finding> Findings::first_fault() const {
    const std::vector<Kept> told = telling();
    return told.empty() ? std::nullopt : std::optional<Finding>(told[0]);
}

Hints Findings::undefined_behaviour() const {
    Hints hints;
    const bool has_race = has(Finding::Race) || has(Finding::WarpRace);
    for (const Finding& finding : all_) {
        if (finding.kind != Finding::UndefinedBehaviour) continue;
        if (has_faults() && !(is_an_index(finding) && has_race && !has(Finding::MemoryError))) continue;
        hints.push_back(hint_of(finding));
        hints.back().text += is_an_index(finding)
                                 ? ". Either that dimension of the array is too small, or the index is wrong."
                                 : ". The value does not fit its type there.";
    }
    return hints;
}

Lines Findings::warnings() const {
    Lines lines;
    for (const Finding& finding : all_) {
        if (finding.kind == Finding::UndefinedBehaviour) {
            lines.push_back("Undefined behaviour: " + sentence(finding));
        }
        if (finding.kind != Finding::Unwritten || !unwritten_is_harmless) continue;
        lines.push_back(
            excerpt(finding.place[0] == 0 ? "a thread" : finding.place, 1) +
            " reads memory that nothing has written, such as the padding of a row or a tile. Whatever "
            "the grader put there, the result stayed the same, so this costs no points.");
    }
    return lines;
}
