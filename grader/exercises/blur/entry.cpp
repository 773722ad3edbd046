#include "grader/worker/entry.hpp"
#include "starter/blur/blur.hpp"

void enter_exercise(Call& call) {
    call.run_on_images<float>(
        [&](const auto& src, auto& dest) { cuda_blur(src, dest, call.request.arguments.radius); });
}
