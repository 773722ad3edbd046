#include "grader/running/findings.hpp"

#include <algorithm>

namespace {

constexpr std::ptrdiff_t MOST_OF_A_KIND = 2;

std::string sentence(const Finding& finding) {
    Lines words = split(finding.text);
    for (std::string& word : words) {
        if (starts_with(word, "/")) word.erase(0, word.rfind('/') + 1);
    }
    return excerpt((finding.place[0] == 0 ? "" : std::string(finding.place) + ": ") + join(words, " "), 1);
}

const char* tag_of(Finding::Kind kind) {
    switch (kind) {
    case Finding::Race:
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

bool Findings::has(Finding::Kind kind) const {
    return std::any_of(all_.begin(), all_.end(),
                       [&](const Finding& finding) { return finding.kind == kind; });
}

bool Findings::is_a_fault(const Finding& finding) const {
    return finding.kind != Finding::UndefinedBehaviour &&
           !(finding.kind == Finding::Unwritten && unwritten_is_harmless);
}

Hints Findings::faults() const {
    Finding::Kind first = Finding::Launched;
    for (const Finding& finding : all_) {
        if (is_a_fault(finding)) first = std::min(first, finding.kind);
    }
    Hints hints;
    for (const Kept& finding : all_) {
        const bool is_the_other_end = !hints.empty() && (first == Finding::Race || first == Finding::InPlace);
        if (finding.kind != first || is_the_other_end) continue;
        hints.push_back(hint_of(finding));
        // The report may show another case, in which this thread does nothing wrong.
        if (!finding.input.empty() && contains(finding.text, "thread (")) {
            hints.back().text += " This was at " + finding.input + ".";
        }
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
