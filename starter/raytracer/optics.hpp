// What happens between one ray and one object. Everything here works in kernels and on the host.
#pragma once

#include <cstdint>

#include "scene.hpp"

// A rounded hit point may lie just inside its surface, and a ray from there would hit that surface again.
// So new rays start this far off it.
constexpr float SURFACE_OFFSET = 1e-3f;

constexpr float NO_HIT = MAX_DISTANCE;

struct Ray {
    Vec3 origin;
    Vec3 direction;  // of length 1
};

struct Hit {
    Vec3 point;
    Vec3 normal;    // of length 1, on the side that the ray came from
    bool entering;  // whether that side is the outside
};

HOST_DEVICE float distance_to_sphere(const Ray& ray, Vec3 centre, float radius) {
    const Vec3 to_centre = centre - ray.origin;
    const float along = dot(to_centre, ray.direction);
    const Vec3 across =
        to_centre - ray.direction * along;  // keeps its digits where the sphere is small and far
    const float half_chord_squared = radius * radius - dot(across, across);
    if (half_chord_squared < 0) return NO_HIT;
    const float half_chord = sqrtf(half_chord_squared);
    return along > half_chord ? along - half_chord : along + half_chord;
}

// Solves origin + t direction = a + u (b - a) + v (c - a) by Cramer's rule.
HOST_DEVICE float distance_to_triangle(const Ray& ray, Vec3 a, Vec3 b, Vec3 c) {
    const Vec3 normal = cross(b - a, c - a);
    const Vec3 swept = cross(a - ray.origin, ray.direction);
    const float scale = 1 / dot(normal, ray.direction);
    const float u = dot(c - a, swept) * scale;
    const float v = -dot(b - a, swept) * scale;
    return u >= 0 && v >= 0 && u + v <= 1 ? dot(a - ray.origin, normal) * scale : NO_HIT;
}

// How far ahead the ray meets the object, or NO_HIT, which is larger than any such distance.
HOST_DEVICE float intersect(const Ray& ray, const Object& object) {
    float distance = NO_HIT;
    switch (object.form) {
    case Form::Sphere:
        distance = distance_to_sphere(ray, object.a, object.radius);
        break;
    case Form::Plane:
        distance = dot(object.a - ray.origin, object.b) / dot(ray.direction, object.b);
        break;
    case Form::Triangle:
        distance = distance_to_triangle(ray, object.a, object.b, object.c);
        break;
    }
    return distance > 0 && distance < NO_HIT ? distance : NO_HIT;  // a parallel ray's NaN fails this too
}

HOST_DEVICE Hit hit_at(const Ray& ray, const Object& object, float distance) {
    const Vec3 point = ray.origin + ray.direction * distance;
    Vec3 outward = object.b;
    if (object.form == Form::Sphere) outward = normalise(point - object.a);
    if (object.form == Form::Triangle) outward = normalise(cross(object.b - object.a, object.c - object.a));
    const bool entering = dot(outward, ray.direction) < 0;
    return {point, entering ? outward : -outward, entering};
}

HOST_DEVICE Vec3 surface_colour(const Material& material, const Hit& hit) {
    if (material.surface != Surface::Checker && material.surface != Surface::Stripes) return material.colour;
    constexpr float SHIFT = 0.0137f;  // so that a floor at a round height does not lie between two cells
    const Vec3 cell = hit.point * (1 / material.size) + Vec3{SHIFT, SHIFT, SHIFT};
    const float sideways = material.surface == Surface::Checker ? floorf(cell.x) + floorf(cell.z) : 0;
    return static_cast<int>(floorf(cell.y) + sideways) % 2 == 0 ? material.colour : material.second_colour;
}

HOST_DEVICE Vec3 sky_colour(const View& view, Vec3 direction) {
    return mix(view.horizon, view.zenith, fmaxf(direction.y, 0.0f));
}

// The centre of cell `sample`, from 0 to light.samples^2 - 1.
HOST_DEVICE Vec3 light_point(const Light& light, int sample) {
    const int row = sample / light.samples;
    const float u = (sample % light.samples + 0.5f) / light.samples - 0.5f;
    const float v = (row + 0.5f) / light.samples - 0.5f;
    return light.centre + light.edge_u * u + light.edge_v * v;
}

HOST_DEVICE Ray reflected_ray(const Ray& ray, const Hit& hit) {
    const Vec3 direction = ray.direction - hit.normal * (2 * dot(ray.direction, hit.normal));
    return {hit.point + hit.normal * SURFACE_OFFSET, normalise(direction)};
}

struct Refraction {
    Ray ray;
    float share;  // of the light that takes this ray, while the rest is reflected. With 0 there is no ray.
};

// Snell's law gives the direction, and Schlick's approximation the share.
HOST_DEVICE Refraction refract(const Ray& ray, const Hit& hit, float index) {
    const float ratio = hit.entering ? 1 / index : index;
    const float cos_in = -dot(ray.direction, hit.normal);
    const float cos_out_squared = 1 - ratio * ratio * (1 - cos_in * cos_in);
    if (cos_out_squared <= 0) return {ray, 0};

    const float cos_out = sqrtf(cos_out_squared);
    const Vec3 direction = ray.direction * ratio + hit.normal * (ratio * cos_in - cos_out);
    const float head_on = (index - 1) * (index - 1) / ((index + 1) * (index + 1));
    const float slant = 1 - (hit.entering ? cos_in : cos_out);
    const float share = (1 - head_on) * (1 - slant * slant * slant * slant * slant);
    return {{hit.point - hit.normal * SURFACE_OFFSET, normalise(direction)}, share};
}

// Writes three bytes. Screens show a level as roughly its square, hence the root.
HOST_DEVICE void store_pixel(uint8_t* pixel, Vec3 colour) {
    const float channels[] = {colour.x, colour.y, colour.z};
    for (int c = 0; c < 3; ++c) {
        pixel[c] = static_cast<uint8_t>(rintf(255 * sqrtf(fminf(fmaxf(channels[c], 0.0f), 1.0f))));
    }
}
