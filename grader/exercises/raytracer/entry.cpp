#include "grader/worker/entry.hpp"
#include "starter/raytracer/raytracer.hpp"

// The input is a scene's text. Reading it is not part of the timed call.
void enter_exercise(Call& call) {
    const Scene scene = parse_scene(call.text(0), "the grader's scene");
    auto& dest = call.output<Image<uint8_t>>(0);
    call.run([&] { cuda_raytrace(scene, dest); });
}
