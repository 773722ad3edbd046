// Stage 4, tuned: a bounding volume hierarchy.
//
// Stage 3 tests every ray against every object. Here the host sorts the objects into a binary tree of
// boxes, and a ray skips all that lies in a box that it misses: a few dozen tests in place of thousands.
// Lanes now take different ways through the tree, so each test costs more, and still it pays many times.
#include <algorithm>
#include <climits>

#include "raytracer.hpp"

// A warp covers 8x4 pixels. Its rays then do more nearly the same than those of 32 pixels in a row.
constexpr int BLOCK_WIDTH = 8;
constexpr int BLOCK_HEIGHT = 8;

struct Box {
    Vec3 low{INFINITY, INFINITY, INFINITY};
    Vec3 high{-INFINITY, -INFINITY, -INFINITY};

    void include(Vec3 from, Vec3 to) {
        low = {std::min(low.x, from.x), std::min(low.y, from.y), std::min(low.z, from.z)};
        high = {std::max(high.x, to.x), std::max(high.y, to.y), std::max(high.z, to.z)};
    }
    float half_area() const {
        const Vec3 side = high - low;
        return side.x * side.y + side.y * side.z + side.z * side.x;
    }
};

// A node holds the boxes of both its children, so that one 64-byte read decides where to go.
// A child is the index of a node, or ~index of an object.
struct alignas(16) Node {
    Box box[2];
    int child[2];
};
constexpr int NOTHING = INT_MIN;

// Splits by cost stop at this depth, and halving then adds at most 17 levels for MAX_OBJECTS.
constexpr int DEEPEST_FREE_SPLIT = 14;
constexpr int MAX_DEPTH = DEEPEST_FREE_SPLIT + 17;
static_assert(MAX_OBJECTS <= 1 << 17);

class Tree {
public:
    explicit Tree(std::vector<Object> scene_objects) : objects(std::move(scene_objects)) {
        const auto is_plane = [](const Object& object) { return object.form == Form::Plane; };
        plane_count = static_cast<int>(std::stable_partition(objects.begin(), objects.end(), is_plane) -
                                       objects.begin());
        std::vector<Leaf> leaves;
        for (int i = plane_count; i < static_cast<int>(objects.size()); ++i) {
            leaves.push_back({box_of(objects[i]), i});
        }
        Box all;
        if (!leaves.empty()) root = build(leaves.data(), static_cast<int>(leaves.size()), 0, all);
    }

    std::vector<Object> objects;  // the planes first: they have no box, and stay outside the tree
    int plane_count = 0;
    std::vector<Node> nodes;
    int root = NOTHING;

private:
    struct Leaf {
        Box box;
        int object;
    };

    // A little too large, so that rounding never loses a hit, and no box is flat.
    static Box box_of(const Object& object) {
        const Vec3 reach = Vec3{1, 1, 1} * (object.radius + SURFACE_OFFSET);
        Box box;
        box.include(object.a - reach, object.a + reach);
        if (object.form == Form::Triangle) {
            for (const Vec3 corner : {object.b, object.c}) box.include(corner - reach, corner + reach);
        }
        return box;
    }

    // A ray meets a box about as often as the box has surface, and then pays for what is in it. Returns
    // how many leaves go to the left for the least such cost.
    static int cheapest_split(const Leaf* leaves, int count) {
        std::vector<float> cost(count);
        Box left, right;
        for (int i = 1; i < count; ++i) {
            left.include(leaves[i - 1].box.low, leaves[i - 1].box.high);
            right.include(leaves[count - i].box.low, leaves[count - i].box.high);
            cost[i] += left.half_area() * i;
            cost[count - i] += right.half_area() * i;
        }
        return static_cast<int>(std::min_element(cost.begin() + 1, cost.end()) - cost.begin());
    }

    int build(Leaf* leaves, int count, int depth, Box& box) {
        for (int i = 0; i < count; ++i) box.include(leaves[i].box.low, leaves[i].box.high);
        if (count == 1) return ~leaves[0].object;

        const Vec3 side = box.high - box.low;
        const Vec3 longest = side.x >= std::max(side.y, side.z) ? Vec3{1, 0, 0}
                             : side.y >= side.z                 ? Vec3{0, 1, 0}
                                                                : Vec3{0, 0, 1};
        const auto place = [&](const Leaf& leaf) { return dot(leaf.box.low + leaf.box.high, longest); };
        std::sort(leaves, leaves + count, [&](const Leaf& a, const Leaf& b) { return place(a) < place(b); });
        const int split = depth < DEEPEST_FREE_SPLIT ? cheapest_split(leaves, count) : count / 2;

        Node node{};
        node.child[0] = build(leaves, split, depth + 1, node.box[0]);
        node.child[1] = build(leaves + split, count - split, depth + 1, node.box[1]);
        nodes.push_back(node);
        return static_cast<int>(nodes.size()) - 1;
    }
};

// What Scene holds, with pointers to device memory in place of its vectors.
struct DeviceScene {
    View view;
    const Material* materials;
    const Object* objects;
    int plane_count;
    const Light* lights;
    int light_count;
    const Node* nodes;
    int root;
};

__device__ Ray view_ray(const View& view, float x, float y) {
    const Camera& camera = view.camera;
    const float pixel = 2 * camera.half_height / view.height;
    const Vec3 across = camera.right * ((x - view.width / 2.0f) * pixel);
    const Vec3 upward = camera.up * ((view.height / 2.0f - y) * pixel);
    return {camera.eye, normalise(camera.forward + across + upward)};
}

// Where the ray enters the box, or NO_HIT. `inverse` is 1 / direction.
__device__ float distance_to_box(const Ray& ray, Vec3 inverse, const Box& box) {
    const Vec3 a = (box.low - ray.origin) * inverse;
    const Vec3 b = (box.high - ray.origin) * inverse;
    const float enters = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fmaxf(fminf(a.z, b.z), 0.0f));
    const float leaves = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
    return enters <= leaves ? enters : NO_HIT;
}

// Looks no further than `distance`, and shortens that to the object found. For a shadow, any object will do.
template <bool ANY_WILL_DO = false>
__device__ const Object* nearest_object(const DeviceScene& scene, const Ray& ray, float& distance) {
    const Object* nearest = nullptr;
    const auto test = [&](const Object* object) {
        const float to_object = intersect(ray, *object);
        // Of two at the same distance the earlier wins, as in the serial code.
        if (to_object < distance || (to_object == distance && nearest != nullptr && object < nearest)) {
            distance = to_object;
            nearest = object;
        }
    };
    for (int i = 0; i < scene.plane_count; ++i) test(&scene.objects[i]);

    const Vec3 inverse{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    int later[MAX_DEPTH + 1];  // a stack of the children that wait, with the end of the search at its bottom
    int later_count = 0;
    later[later_count++] = NOTHING;
    for (int at = scene.root; at != NOTHING && !(ANY_WILL_DO && nearest != nullptr);) {
        // Each lane descends until it stands at an object, so that the warp tests its objects together.
        while (at >= 0) {
            const Node node = scene.nodes[at];
            const float first = distance_to_box(ray, inverse, node.box[0]);
            const float second = distance_to_box(ray, inverse, node.box[1]);
            // The nearer child goes first: a hit there rules out most of the other.
            if (fmaxf(first, second) < distance) {
                later[later_count++] = first <= second ? node.child[1] : node.child[0];
            }
            at = fminf(first, second) >= distance ? later[--later_count]
                 : first <= second                ? node.child[0]
                                                  : node.child[1];
        }
        if (at == NOTHING) break;
        test(&scene.objects[~at]);
        at = later[--later_count];
    }
    return nearest;
}

__device__ bool is_blocked(const DeviceScene& scene, const Ray& ray, float distance) {
    return nearest_object<true>(scene, ray, distance) != nullptr;
}

__device__ Vec3 light_at(const DeviceScene& scene, const Hit& hit) {
    const Vec3 origin = hit.point + hit.normal * SURFACE_OFFSET;  // or the surface would shadow itself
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
    Vec3 weight;  // what the colour that this ray finds is multiplied by on its way to the eye
    int bounces_left;
};

__device__ Vec3 trace(const DeviceScene& scene, const Ray& first_ray) {
    Path waiting[MAX_BOUNCES];  // each bounce of the current path has left at most one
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
    const Tree tree(scene.objects);
    const DeviceBuffer<Node> nodes(tree.nodes);
    const DeviceBuffer<Material> materials(scene.materials);
    const DeviceBuffer<Object> objects(tree.objects);
    const DeviceBuffer<Light> lights(scene.lights);
    const DeviceBuffer<uint8_t> device_dest(dest.size());
    const DeviceScene device_scene{scene.view,       materials.data(), objects.data(),
                                   tree.plane_count, lights.data(),    static_cast<int>(scene.lights.size()),
                                   nodes.data(),     tree.root};

    const dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT);
    const dim3 grid((dest.width() + BLOCK_WIDTH - 1) / BLOCK_WIDTH,
                    (dest.height() + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT);
    raytrace_kernel<<<grid, block>>>(device_scene, device_dest.data());
    CUCH(cudaGetLastError());

    device_dest.download(dest.data());
}
