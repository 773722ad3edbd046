#include "grader/worker/entry.hpp"
#include "starter/mean/mean.hpp"

void enter_exercise(Call& call) {
    call.run_on_images<uint8_t>(
        [&](const auto& src, auto& dest) { cuda_mean(src, dest, call.request.arguments.radius); });
}
