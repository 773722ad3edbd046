#pragma once

#include "../common/lab.hpp"
#include "optics.hpp"

// Renders the scene. `dest` is interleaved RGB, and arrives at the size of scene.view.
void serial_raytrace(const Scene& scene, Image<uint8_t>& dest);
void cuda_raytrace(const Scene& scene, Image<uint8_t>& dest);

// The serial renderer with other view rays, for the optional step in my_view_ray.hpp. (x, y) is a point of
// the image in pixels, from (0, 0) at the top left corner to (width, height) at the bottom right.
using ViewRay = Ray(const View& view, float x, float y);
void serial_raytrace_with(ViewRay* make_ray, const Scene& scene, Image<uint8_t>& dest);
