// The scenes that are graded. Each generated kind needs just what its stage adds.
#include "grader/exercises/raytracer/parts.hpp"
#include "starter/common/files.hpp"

namespace {

// In the order of the stages. Many and Crowd have the features of Bounces, and more objects.
enum class Kind { Primary, Shaded, Bounces, Many, Crowd };
const Lines KINDS = {"primary", "shaded", "bounces", "many", "crowd"};

constexpr int MANY_OBJECTS = 150, CROWD_OBJECTS = 3000;
constexpr int MATERIALS = 8;

std::string text_of(Vec3 v) {
    return format("  %.4f %.4f %.4f", v.x, v.y, v.z);
}

// Every draw from `random_` is a statement of its own or stands in braces, where the order is fixed. So a
// seed gives the same scene with every compiler.
class Generator {
public:
    Generator(const Case& input, Kind kind) : kind_(kind), random_(input.seed) {
        const bool is_crowded = kind >= Kind::Many;
        const Vec3 eye = draw({-1, 2.5f, 7.5f}, {1, 3.5f, 8.5f}),
                   target = draw({-0.3f, 0.6f, -0.3f}, {0.3f, 1, 0.3f});
        const int samples = is_crowded || input["width"] % 2 == 0 ? 1 : 2;
        add(format("image %d %d\nsamples %d\nbounces %d", input["width"], input["height"], samples,
                   is_crowded ? 3 : 2 + input["height"] % 4));
        add("camera" + text_of(eye) + text_of(target) + format("  %.2f", random_.real(38, 44)));
        add("sky" + join({colour(0.5f, 0.9f), colour(0.1f, 0.5f)}, ""));
        add("ambient" + (kind == Kind::Primary ? colour(0.6f, 0.9f) : colour(0.05f, 0.15f)));
        if (kind != Kind::Primary) add_lights(is_crowded);
        add_materials();

        // The first and the last object are small and in front, where a loop that is one short shows.
        add_marker(mix(eye, target, 0.3f) + Vec3{-0.3f, 0.45f, 0});
        add("plane floor  0 0 0  0 1 0");
        if (is_crowded) {
            add_crowd(kind == Kind::Crowd ? CROWD_OBJECTS : MANY_OBJECTS);
        } else {
            add_group();
        }
        add_marker(mix(eye, target, 0.3f) + Vec3{0.3f, 0.45f, 0});
    }

    std::string text;

private:
    void add(const std::string& line) { text += line + "\n"; }
    Vec3 draw(Vec3 low, Vec3 high) {
        return {random_.real(low.x, high.x), random_.real(low.y, high.y), random_.real(low.z, high.z)};
    }
    std::string colour(float low, float high) { return text_of(draw({low, low, low}, {high, high, high})); }

    void add_lights(bool is_crowded) {
        const Lines key = {text_of(draw({-6, 6, 2}, {-3, 8, 5})), colour(0.4f, 0.6f)};
        const Lines fill = {text_of(draw({3, 5, 0}, {6, 7, 4})), colour(0.25f, 0.4f)};
        add("light point" + join(key, ""));
        add(is_crowded ? "light point" + join(fill, "")
                       : "light area" + join(fill, "  3 0 0  0 1 3") + "  2");
    }

    void add_materials() {
        const auto add_material = [&](const std::string& start, bool is_textured) {
            const Lines colours = {
                colour(0.4f, 0.95f),
                is_textured ? colour(0.05f, 0.3f) + format("  %.3f", random_.real(0.4f, 0.9f)) : ""};
            add("material " + start + join(colours, ""));
        };
        const bool has_textures = kind_ != Kind::Primary;
        add("material marker diffuse  1 0.02 0.02");
        add_material(has_textures ? "floor checker" : "floor diffuse", has_textures);
        for (int i = 0; i < MATERIALS; ++i) {
            if (i < 2 && kind_ >= Kind::Bounces) {
                const Lines values = {colour(0.8f, 1), format("  %.3f", i == 0 ? random_.real(0.6f, 0.9f)
                                                                               : random_.real(1.3f, 1.7f))};
                add(format("material m%d %s", i, i == 0 ? "mirror" : "glass") + join(values, ""));
            } else {
                add_material(format("m%d %s", i, i == 2 && has_textures ? "stripes" : "diffuse"),
                             i == 2 && has_textures);
            }
        }
    }

    void add_marker(Vec3 place) {
        add("sphere marker" + text_of(place + draw({-0.1f, -0.05f, 0}, {0.1f, 0.05f, 0})) + "  0.07");
    }

    void add_sphere(int material, Vec3 centre, float radius) {
        add(format("sphere m%d%s  %.4f", material, text_of(centre).c_str(), radius));
    }

    void add_triangle(int material, Vec3 centre, float size) {
        const Lines corners = {text_of(centre + draw({-1, -1, -0.5f}, {-0.5f, -0.5f, 0.5f}) * size),
                               text_of(centre + draw({0.5f, -1, -0.5f}, {1, -0.5f, 0.5f}) * size),
                               text_of(centre + draw({-0.5f, 0.5f, -0.5f}, {0.5f, 1, 0.5f}) * size)};
        add(format("triangle m%d", material) + join(corners, ""));
    }

    // Nearer objects come both before and after those that they hide.
    void add_group() {
        add_sphere(1, draw({0.6f, 0.9f, 1.6f}, {1, 1.1f, 2}), 0.8f);
        add_triangle(3, draw({-2.2f, 1.6f, -2.5f}, {-1.6f, 1.8f, -2}), 1.5f);
        add_sphere(2, draw({1.4f, 1, -1.2f}, {2, 1.2f, -0.8f}), 0.95f);
        add_sphere(0, draw({-1.3f, 1.1f, -0.3f}, {-0.9f, 1.2f, 0.2f}), 1.05f);
        add_triangle(0, draw({0.2f, 1.8f, -3.4f}, {0.6f, 2, -3}), 1.6f);
        add_sphere(4, draw({-1.6f, 0.45f, 2}, {-0.8f, 0.5f, 2.6f}), 0.4f);
        add_sphere(5, {-9, 14, 7}, 3);  // behind the first light, so it casts no shadow
        add_sphere(6, {0, 4, 14}, 2);   // behind the camera
    }

    void add_crowd(int count) {
        const float size = 1.3f / std::cbrt(static_cast<float>(count));
        for (int i = 0; i < count; ++i) {
            const Vec3 centre = draw({-4.5f, 0.2f, -6}, {4.5f, 3, 2.5f});
            const float radius = size * random_.real(0.6f, 1.4f);
            const int material =
                i % 24 < 2 ? i % 2
                           : random_.between(2, MATERIALS - 1);  // few mirrors: each magnifies rounding
            if (i % 5 == 4) {
                add_triangle(material, centre, 1.5f * radius);
            } else {
                add_sphere(material, centre, radius);
            }
        }
    }

    Kind kind_;
    Random random_;
};

// The most bounces, lights and materials that a scene may have, and light that overexposes. The camera is
// inside a sheet of glass, where flat rays are reflected totally and steep ones split at every bounce.
// Nothing that bends a ray is curved, since that would magnify rounding.
std::string extreme_scene(const Case& input) {
    Random random(input.seed);
    Lines lines = {format("image %d %d", input["width"], input["height"]), format("bounces %d", MAX_BOUNCES),
                   "camera 0 -1 5  0.3 -0.8 0  110", "sky 0.8 0.9 1  0.1 0.3 0.9", "ambient 0.3 0.3 0.3"};
    for (int i = 0; i < MAX_LIGHTS; ++i) {
        lines.push_back(
            format("light point %.3f -0.3 %d  0.1 0.05 %.2f", random.real(-3, 3), i % 4, 0.02 * i));
    }
    for (int i = 1; i < MAX_MATERIALS; ++i) {
        lines.push_back(format("material m%d diffuse %.3f 0.5 0.9", i, random.real()));
    }
    return join(lines + Lines{"material sheet glass 0.9 0.95 0.9 1.33", "plane sheet 0 0 0  0 1 0",
                              "plane sheet 0 -2 0  0 -1 0", "plane m1 0 -4 0  0 1 0",
                              format("sphere m%d -1.5 -1.2 1  0.5", MAX_MATERIALS - 1),
                              "triangle m200 1 -1.8 0  3 -1.7 1  2 -0.4 0", ""},
                "\n");
}

}  // namespace

std::string resized_scene(const std::string& path, int width, int height) {
    Lines lines = {format("image %d %d", width, height)};
    for (const std::string& line : split_lines(read_file(path))) {
        if (!starts_with(line, "image ")) lines.push_back(line);
    }
    return join(lines, "\n") + "\n";
}

std::string scene_text(const Case& input) {
    if (input.pattern == "extreme") return extreme_scene(input);
    for (std::size_t kind = 0; kind < KINDS.size(); ++kind) {
        if (input.pattern == KINDS[kind]) return Generator(input, static_cast<Kind>(kind)).text;
    }
    return resized_scene("data/scenes/" + input.pattern + ".scene", input["width"], input["height"]);
}
