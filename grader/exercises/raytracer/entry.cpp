#include "grader/worker/entry.hpp"
#include "starter/raytracer/raytracer.hpp"

// The input is a scene's text. Reading it is not part of the timed call.
void enter_exercise(Call& call) {
    const Scene scene = parse_scene({call.input.begin(), call.input.end()}, "the grader's scene");
    Image<uint8_t> dest(scene.view.width, scene.view.height, 3);
    call.run_into(dest, [&] { call.measure([&] { cuda_raytrace(scene, dest); }); });
}
