// A right ray tracer that searches every object, for tests to change.
#include "raytracer.hpp"

constexpr int BLOCK_WIDTH = 8;
constexpr int BLOCK_HEIGHT = 8;

struct DeviceScene {
    View view;
    const Material* materials;
    const Object* objects;
    int object_count;
    const Light* lights;
    int light_count;
};

__device__ Ray view_ray(const View& view, float x, float y) {
    const Camera& camera = view.camera;
    const float pixel = 2 * camera.half_height / view.height;
    const Vec3 across = camera.right * ((x - view.width / 2.0f) * pixel);
    const Vec3 upward = camera.up * ((view.height / 2.0f - y) * pixel);
    return {camera.eye, normalise(camera.forward + across + upward)};
}

__device__ const Object* nearest_object(const DeviceScene& scene, const Ray& ray, float& distance) {
    const Object* nearest = nullptr;
    for (int i = 0; i < scene.object_count; ++i) {
        const float to_object = intersect(ray, scene.objects[i]);
        if (to_object < distance) {
            distance = to_object;
            nearest = &scene.objects[i];
        }
    }
    return nearest;
}

__device__ bool is_blocked(const DeviceScene& scene, const Ray& ray, float distance) {
    for (int i = 0; i < scene.object_count; ++i) {
        if (intersect(ray, scene.objects[i]) < distance) return true;
    }
    return false;
}

__device__ Vec3 light_at(const DeviceScene& scene, const Hit& hit) {
    const Vec3 origin = hit.point + hit.normal * SURFACE_OFFSET;
    Vec3 sum = scene.view.ambient;
    for (int i = 0; i < scene.light_count; ++i) {
        const Light& light = scene.lights[i];
        const int count = light.samples * light.samples;
        for (int sample = 0; sample < count; ++sample) {
            const Vec3 to_light = light_point(light, sample) - origin;
            const Ray shadow_ray{origin, normalise(to_light)};
            const float cosine = dot(hit.normal, shadow_ray.direction);
            const float distance = fminf(length(to_light), NO_HIT);
            if (cosine > 0 && !is_blocked(scene, shadow_ray, distance)) {
                sum += light.colour * (cosine / count);
            }
        }
    }
    return sum;
}

struct Path {
    Ray ray;
    Vec3 weight;
    int bounces_left;
};

__device__ Vec3 trace(const DeviceScene& scene, const Ray& first_ray) {
    Path waiting[MAX_BOUNCES];
    int waiting_count = 0;
    Path path{first_ray, {1, 1, 1}, scene.view.bounces};
    Vec3 sum{0, 0, 0};
    while (true) {
        float distance = NO_HIT;
        const Object* object = nearest_object(scene, path.ray, distance);
        if (object == nullptr) {
            sum += path.weight * sky_colour(scene.view, path.ray.direction);
        } else {
            const Hit hit = hit_at(path.ray, *object, distance);
            const Material& material = scene.materials[object->material];
            const Vec3 weight = path.weight * surface_colour(material, hit);
            float reflected_share = material.surface == Surface::Mirror ? material.shine : 0;
            if (material.surface != Surface::Glass) {
                sum += weight * light_at(scene, hit) * (1 - reflected_share);
            } else if (path.bounces_left > 0) {
                const Refraction refraction = refract(path.ray, hit, material.index);
                if (refraction.share > 0) {
                    waiting[waiting_count++] = {refraction.ray, weight * refraction.share,
                                                path.bounces_left - 1};
                }
                reflected_share = 1 - refraction.share;
            }
            if (reflected_share > 0 && path.bounces_left > 0) {
                path = {reflected_ray(path.ray, hit), weight * reflected_share, path.bounces_left - 1};
                continue;
            }
        }
        if (waiting_count == 0) return sum;
        path = waiting[--waiting_count];
    }
}

__global__ void raytrace_kernel(DeviceScene scene, uint8_t* dest) {
    const View& view = scene.view;
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= view.width || y >= view.height) return;

    Vec3 sum{0, 0, 0};
    for (int j = 0; j < view.samples; ++j) {
        for (int i = 0; i < view.samples; ++i) {
            sum += trace(scene, view_ray(view, x + (i + 0.5f) / view.samples, y + (j + 0.5f) / view.samples));
        }
    }
    store_pixel(&dest[(y * view.width + x) * 3], sum * (1.0f / (view.samples * view.samples)));
}

void cuda_raytrace(const Scene& scene, Image<uint8_t>& dest) {
    const DeviceBuffer<Material> materials(scene.materials);
    const DeviceBuffer<Object> objects(scene.objects);
    const DeviceBuffer<Light> lights(scene.lights);
    const DeviceBuffer<uint8_t> device_dest(dest.size());
    const DeviceScene device_scene{scene.view,     materials.data(),
                                   objects.data(), static_cast<int>(scene.objects.size()),
                                   lights.data(),  static_cast<int>(scene.lights.size())};

    const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
    const dim3 grid((dest.width() + BLOCK_WIDTH - 1) / BLOCK_WIDTH,
                    (dest.height() + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT);
    raytrace_kernel<<<grid, block>>>(device_scene, device_dest.data());
    CUCH(cudaGetLastError());

    device_dest.download(dest.data());
}
