// Reads the reports of four checkers, and keeps one sentence for each faulty line of the student's file.
#include <algorithm>

#include "grader/running/examiner.hpp"

namespace {

constexpr std::size_t MOST_FAULTS = 4;
constexpr std::size_t LINES_PER_REPORT = 16;

// "cuda_blur.cu:12" from any text that holds such a path.
std::string place_in(const std::string& text) {
    const std::size_t at = text.find(".cu:");
    if (at == std::string::npos) return "";
    const std::size_t start = text.find_last_of("/ ", at) + 1;
    return text.substr(start, text.find_first_not_of("0123456789", at + 4) - start);
}

std::string without_folders(const std::string& text) {
    Lines words = split(text);
    for (std::string& word : words) {
        if (contains(word, ".cu:")) word.erase(0, word.rfind('/') + 1);
    }
    return join(words, " ");
}

// The lines of one checker's report, from its heading on.
class Report {
public:
    Report(const Lines& lines, std::size_t first) : lines_(lines), first_(first) {}

    std::string line_with(const std::string& part, std::size_t skip = 0) const {
        for (std::size_t i = first_ + skip; i < std::min(first_ + LINES_PER_REPORT, lines_.size()); ++i) {
            if (contains(lines_[i], part)) return lines_[i];
        }
        return "";
    }
    std::string from(const std::string& part) const {
        const std::string line = line_with(part);
        return line.empty() ? "" : line.substr(line.find(part));
    }
    std::string prefix() const {
        const std::string place = place_in(line_with(".cu:"));
        return place.empty() ? "" : place + ": ";
    }

private:
    const Lines& lines_;
    std::size_t first_;
};

std::optional<Hint> read_compute_sanitizer(const std::string& line, const Report& report) {
    const std::string heading = trim(line.substr(line.find(' ') + 1));
    if (contains(heading, "Race reported")) {
        return Hint{"race", report.prefix() + "a race on shared memory with the access at " +
                                place_in(report.line_with(".cu:", 1)) +
                                ": there is no barrier between them. Put __syncthreads() there."};
    }
    if (starts_with(heading, "Invalid __") || starts_with(heading, "Invalid generic")) {
        const std::string thread = report.from("by thread");
        const bool misaligned = !report.line_with("misaligned").empty();
        return Hint{
            "memory error",
            report.prefix() + heading + " " + thread +
                (misaligned ? ": the address is misaligned for its type."
                            : ": out of bounds, or not device memory. Check the index and its guard.")};
    }
    if (starts_with(heading, "Uninitialized __global__")) {
        return Hint{
            "uninitialised memory",
            report.prefix() +
                "a thread read device memory that nothing has written. Upload or cudaMemset it first."};
    }
    if (starts_with(heading, "Barrier error")) {
        return Hint{"barrier", report.prefix() + heading + " All threads must reach the same barrier."};
    }
    return std::nullopt;
}

std::optional<Hint> read_fault(const std::string& line, const Report& report) {
    if (starts_with(line, "========= ")) return read_compute_sanitizer(line, report);
    if (starts_with(line, "emulator fault: ")) {
        const char* tag = contains(line, "a race")                ? "race"
                          : contains(line, "nothing has written") ? "uninitialised memory"
                                                                  : "memory error";
        return Hint{tag, without_folders(line.substr(line.find(':') + 1))};
    }
    if (contains(line, "ERROR: AddressSanitizer: ")) {
        const std::string kind = split(report.from("AddressSanitizer: ")).at(1);
        return Hint{"memory error",
                    report.prefix() +
                        (kind == "SEGV" ? "crashed on an invalid address" : "an invalid access") + " (" +
                        kind + "). Check the pointer and the index."};
    }
    if (contains(line, ": runtime error: ") && contains(line, "misaligned address")) {
        return Hint{"memory error",
                    report.prefix() +
                        "the address is misaligned for its type. A float4 needs a multiple of 16 bytes."};
    }
    return std::nullopt;
}

}  // namespace

void collect_faults(const std::string& output, Hints& faults, Lines& warnings) {
    if (!contains(output, "==") && !contains(output, "emulator fault") &&
        !contains(output, "runtime error")) {
        return;
    }
    const Lines lines = split_lines(output);
    for (std::size_t i = 0; i < lines.size() && faults.size() < MOST_FAULTS; ++i) {
        if (std::optional<Hint> fault = read_fault(lines[i], Report(lines, i))) {
            fault->text = excerpt(fault->text, 1);
            const auto is_same = [&](const Hint& known) {
                return known.tag == fault->tag && place_in(known.text) == place_in(fault->text);
            };
            if (std::none_of(faults.begin(), faults.end(), is_same)) faults.push_back(*fault);
        } else if (contains(lines[i], ": runtime error: ") && warnings.size() < MOST_FAULTS) {
            warnings.push_back("Undefined behaviour: " + excerpt(without_folders(lines[i]), 1));
        }
    }
}
