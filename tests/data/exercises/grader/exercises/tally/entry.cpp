#include "grader/worker/entry.hpp"
#include "starter/tally/tally.hpp"

void enter_exercise(Call& call) {
    const auto& keys = call.input<std::vector<uint8_t>>(0);
    const auto& values = call.input<std::vector<int>>(1);
    auto& counts = call.output<std::vector<unsigned>>(0);
    auto& largest = call.output<std::vector<int>>(1);
    call.run([&] { cuda_tally(keys, values, counts, largest); });
}
