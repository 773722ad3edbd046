#include "grader/worker/entry.hpp"
#include "starter/average/average.hpp"

void enter_exercise(Call& call) {
    call.run_on_images<uint8_t>(
        [&](const auto& src, auto& dest) { cuda_average(src, dest, call.request.arguments.radius); });
}
