#include "raytracer.hpp"

namespace {

// Stage 1, primary: view rays and hits.

Ray view_ray(const View& view, float x, float y) {
    const Camera& camera = view.camera;
    const float pixel = 2 * camera.half_height / view.height;  // its side, on the screen
    const Vec3 across = camera.right * ((x - view.width / 2.0f) * pixel);
    const Vec3 upward = camera.up * ((view.height / 2.0f - y) * pixel);
    return {camera.eye, normalise(camera.forward + across + upward)};
}

// Looks no further than `distance`, and shortens that to the object found.
const Object* nearest_object(const Scene& scene, const Ray& ray, float& distance) {
    const Object* nearest = nullptr;
    for (const Object& object : scene.objects) {
        const float to_object = intersect(ray, object);
        if (to_object < distance) {
            distance = to_object;
            nearest = &object;
        }
    }
    return nearest;
}

// Stage 2, shaded: each light adds by Lambert's cosine law, unless something stands in its way.

Vec3 light_at(const Scene& scene, const Hit& hit) {
    const Vec3 origin = hit.point + hit.normal * SURFACE_OFFSET;
    Vec3 sum = scene.view.ambient;
    for (const Light& light : scene.lights) {
        const int count = light.samples * light.samples;
        for (int sample = 0; sample < count; ++sample) {
            const Vec3 to_light = light_point(light, sample) - origin;
            const Ray shadow_ray{origin, normalise(to_light)};
            const float cosine = dot(hit.normal, shadow_ray.direction);
            float distance = fminf(length(to_light), NO_HIT);  // what lies behind the light casts no shadow
            if (cosine > 0 && nearest_object(scene, shadow_ray, distance) == nullptr) {
                sum += light.colour * (cosine / count);
            }
        }
    }
    return sum;
}

// Stage 3, bounces: mirrors send one ray on, and glass two.

Vec3 trace(const Scene& scene, const Ray& ray, int bounces_left) {
    if (bounces_left < 0) return {0, 0, 0};
    float distance = NO_HIT;
    const Object* object = nearest_object(scene, ray, distance);
    if (object == nullptr) return sky_colour(scene.view, ray.direction);

    const Hit hit = hit_at(ray, *object, distance);
    const Material& material = scene.materials[object->material];
    const Vec3 colour = surface_colour(material, hit);
    if (material.surface != Surface::Mirror && material.surface != Surface::Glass) {
        return colour * light_at(scene, hit);
    }

    const Vec3 reflected = trace(scene, reflected_ray(ray, hit), bounces_left - 1);
    if (material.surface == Surface::Mirror) {
        return colour * mix(light_at(scene, hit), reflected, material.shine);
    }

    const Refraction refraction = refract(ray, hit, material.index);
    if (refraction.share == 0) return colour * reflected;
    return colour * mix(reflected, trace(scene, refraction.ray, bounces_left - 1), refraction.share);
}

}  // namespace

void serial_raytrace_with(ViewRay* make_ray, const Scene& scene, Image<uint8_t>& dest) {
    const View& view = scene.view;
    for (int y = 0; y < view.height; ++y) {
        for (int x = 0; x < view.width; ++x) {
            // The rays go through the centres of a regular grid in the pixel, so nothing is random.
            Vec3 sum{0, 0, 0};
            for (int j = 0; j < view.samples; ++j) {
                for (int i = 0; i < view.samples; ++i) {
                    const Ray ray =
                        make_ray(view, x + (i + 0.5f) / view.samples, y + (j + 0.5f) / view.samples);
                    sum += trace(scene, ray, view.bounces);
                }
            }
            store_pixel(&dest(x, y), sum * (1.0f / (view.samples * view.samples)));
        }
    }
}

void serial_raytrace(const Scene& scene, Image<uint8_t>& dest) {
    serial_raytrace_with(view_ray, scene, dest);
}
