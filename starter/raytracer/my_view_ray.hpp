// An optional first step, on the CPU and not graded. Write this function before you read
// serial_raytrace.cpp, and compare your picture with the serial one:
//
//     make cuda-raytracer && ./cuda-raytracer my-rays data/scenes/poster.scene build/my-rays.png
#pragma once

#include "raytracer.hpp"

// The ray from the eye through the point (x, y) of the image. (0, 0) is the top left corner, and
// (view.width, view.height) the bottom right. Pixels are square. scene.hpp describes the camera.
inline Ray my_view_ray([[maybe_unused]] const View& view, [[maybe_unused]] float x,
                       [[maybe_unused]] float y) {
    throw NotWritten("my_view_ray", "starter/raytracer/my_view_ray.hpp");
}
