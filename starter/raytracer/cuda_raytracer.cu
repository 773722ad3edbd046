// Your ray tracer. This is the only file of the exercise that you hand in.
//
//     ./run.sh raytracer              renders a scene and compares you with serial_raytrace.cpp
//     make grade EXERCISE=raytracer   marks each stage and explains what is wrong
#include "raytracer.hpp"

// TODO: write a __global__ kernel in which each thread computes one pixel. It can call everything in
//       optics.hpp and vec3.hpp. It cannot use a std::vector, so it needs pointers and counts instead.

void cuda_raytrace([[maybe_unused]] const Scene& scene, [[maybe_unused]] Image<uint8_t>& dest) {
    // TODO: 1. primary: view rays and the nearest hit, lit by view.ambient alone
    //       2. shaded:  lights, shadows and textures
    //       3. bounces: mirrors and glass, without recursion
    //       4. tuned:   do not test every ray against every object
    // Delete the next line when you start.
    throw NotWritten("cuda_raytrace", "starter/raytracer/cuda_raytracer.cu");
}
