// A scene, as read from a file. data/scenes/README.md describes the format.
//
// All but Scene itself is plain data, which cudaMemcpy and kernel arguments can carry as it is.
#pragma once

#include <string>
#include <vector>

#include "vec3.hpp"

constexpr int MAX_OBJECTS = 100000;
constexpr int MAX_MATERIALS = 256;
constexpr int MAX_LIGHTS = 16;
constexpr int MAX_BOUNCES = 8;
constexpr int MAX_SAMPLES_A_SIDE = 8;  // of a pixel, and of an area light
constexpr float MAX_DISTANCE = 1000;   // no coordinate is larger, and no ray goes further

// Unit vectors at right angles. The screen stands at distance 1, and reaches half_height up and down.
struct Camera {
    Vec3 eye, forward, right, up;
    float half_height;
};

struct View {
    Camera camera;
    int width, height;
    int samples;  // a pixel is the mean of samples x samples rays
    int bounces;  // how often a ray may be reflected or refracted
    Vec3 ambient;
    Vec3 horizon, zenith;  // the sky's colours
};

enum class Surface { Diffuse, Checker, Stripes, Mirror, Glass };

struct Material {
    Surface surface;
    Vec3 colour;
    Vec3 second_colour;  // Checker and Stripes
    float size;          // Checker and Stripes: of one cell or stripe
    float shine;         // Mirror: the share of the light that is reflected. The rest is diffuse.
    float index;         // Glass: of refraction
};

enum class Form { Sphere, Plane, Triangle };

struct Object {
    Form form;
    int material;  // an index into Scene::materials
    Vec3 a;        // a sphere's centre, a point of a plane, or a triangle's first corner
    Vec3 b, c;     // a plane's unit normal is b; a triangle's other corners are b and c
    float radius;
};

// A parallelogram, sampled at samples x samples points. A point light has edges of zero and one sample.
struct Light {
    Vec3 centre, edge_u, edge_v;
    Vec3 colour;
    int samples;
};

struct Scene {
    View view;
    std::vector<Material> materials;
    std::vector<Object> objects;
    std::vector<Light> lights;
};

// Throws with "NAME:LINE: the cause".
Scene parse_scene(const std::string& text, const std::string& name);
