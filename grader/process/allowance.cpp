#include "grader/process/allowance.hpp"

#include <atomic>

#include "grader/core/lab_files.hpp"
#include "grader/process/process.hpp"

namespace {

constexpr double MB_FOR_TWO_WORKERS = 1900, MB_FOR_ALL_AT_ONCE = 2900;

struct Allowance {
    double cpus, memory_mb;
};

const Allowance& allowance() {
    static const Allowance allowed = [] {
        const Lines figures =
            split(run_command({"bash", lab_file("grader/scripts/allowance.sh")}).output, " \n");
        if (figures.size() != 2) throw std::runtime_error("allowance.sh failed: " + join(figures, " "));
        return Allowance{std::stod(figures[0]), std::stod(figures[1])};
    }();
    return allowed;
}

std::atomic<bool> takes_turns = false;

}  // namespace

bool memory_is_tight() {
    return allowance().memory_mb < MB_FOR_TWO_WORKERS;
}

void make_workers_take_turns() {
    takes_turns = true;
}

bool workers_take_turns() {
    return takes_turns;
}

std::launch side_by_side() {
    const bool has_room = allowance().cpus > 1 && allowance().memory_mb >= MB_FOR_ALL_AT_ONCE;
    return has_room && !takes_turns ? std::launch::async : std::launch::deferred;
}
