// The serial renderer against cases solved on paper, and the scene reader.
#include <cmath>

#include "grader/exercises/raytracer/parts.hpp"
#include "tests/support.hpp"

namespace {

constexpr const char* CAMERA = "camera 0 0 5  0 0 0  90\n";

Image<uint8_t> picture_of(const std::string& text) {
    return render(parse_scene(text, "test")).image<uint8_t>();
}

// What one ray, straight down the z axis from (0, 0, 5), finds: the light, not the level.
doctest::Approx light_seen(const std::string& text, int channel = 0) {
    const double level = picture_of(std::string("image 1 1\n") + CAMERA + text)(0, 0, channel) / 255.0;
    return doctest::Approx(level * level).epsilon(0.003);
}

}  // namespace

TEST_CASE("ray tracer: a sphere's outline is the circle of its tangent cone") {
    // From 5 away, a sphere of radius 3 spans asin(3/5): 3/4 of the half height, or 75 pixels.
    const Image<uint8_t> picture = picture_of(
        std::string(CAMERA) + "image 300 200\nambient 1 1 1\nmaterial m diffuse 1 1 1\nsphere m 0 0 0 3");
    int mismatches = 0;
    for (int y = 0; y < 200; ++y) {
        for (int x = 0; x < 300; ++x) {
            mismatches += (picture(x, y) == 255) != (std::hypot(x + 0.5 - 150, y + 0.5 - 100) < 75);
        }
    }
    CHECK(mismatches == 0);
}

TEST_CASE("ray tracer: x runs to the right and y upwards") {
    const Image<uint8_t> picture =
        picture_of(std::string(CAMERA) +
                   "image 2 2\nambient 1 1 1\nmaterial m diffuse 1 1 1\ntriangle m 1 1 0  9 1 0  1 9 0");
    CHECK(std::vector<int>{picture(0, 0), picture(1, 0), picture(0, 1), picture(1, 1)} ==
          std::vector{0, 255, 0, 0});
}

TEST_CASE("ray tracer: Lambert's law with shadows and area lights") {
    const std::string wall = "ambient 0 0 0\nmaterial m diffuse 0.8 0.8 0.8\nplane m 0 0 0  0 0 1\n";
    for (const double degrees : {0.0, 30.0, 60.0, 80.0}) {
        const double angle = degrees * M_PI / 180;
        CHECK(0.8 * std::cos(angle) == light_seen(wall + format("light point %f 0 %f  1 1 1",
                                                                9 * std::sin(angle), 9 * std::cos(angle))));
    }
    CHECK(0 == light_seen(wall + "light point 4 0 3  1 1 1\nsphere m 2 0 1.5  0.5"));
    CHECK(0.8 * 0.6 == light_seen(wall + "light point 4 0 3  1 1 1\nsphere m 8 0 6  0.5"));
    // Two samples lie at (4, 0, 3) and two at (-4, 0, 3), and one pair is hidden.
    CHECK(0.8 * 0.6 / 2 ==
          light_seen(wall + "light area 0 0 3  16 0 0  0 0 0  1 1 1  2\nsphere m 2 0 1.5  0.5"));
}

TEST_CASE("ray tracer: Snell's law and the law of reflection") {
    // The ray meets a surface at 45 degrees. In glass of index 1.5 it turns by 45 - asin(sin 45 / 1.5)
    // degrees.
    const double turn = M_PI / 4 - std::asin(std::sin(M_PI / 4) / 1.5);
    const std::string start =
        "ambient 1 1 1\nmaterial red diffuse 1 0 0\nmaterial green diffuse 0 1 0\nmaterial glass glass 1 1 1 "
        "1.5\nplane glass 0 0 0  1 0 1\n";
    const std::string targets = format("sphere red %f 0 %f  0.02\nsphere green 10 0 0  0.02\n",
                                       -10 * std::sin(turn), -10 * std::cos(turn));
    const double reflected = 0.04 + 0.96 * std::pow(1 - std::cos(M_PI / 4), 5);
    CHECK(1 - reflected == light_seen(start + targets));
    CHECK(reflected == light_seen(start + targets, 1));
    CHECK(0 == light_seen(start + targets + "bounces 0"));
    // From inside, 45 degrees is past the critical angle of 41.8, and all is reflected.
    CHECK(1 == light_seen(changed(start, "0 0 0  1 0 1", "0 0 0  -1 0 -1") + targets, 1));
}

TEST_CASE("ray tracer: a scene's errors name line and cause") {
    const std::pair<const char*, const char*> errors[] = {
        {"spere m 0 0 0 1", "no line starts with 'spere'"},
        {"sphere m 0 0 1", "sphere MATERIAL X Y Z RADIUS"},
        {"sphere gold 0 0 0 1", "there is no material 'gold'"},
        {"sphere m 0 0 0 -1", "RADIUS must be a number from 0.01"},
        {"sphere m 0,5 0 0 1", "written like 0.5, not '0,5'"},
        {"sphere m nan 0 0 1", "X must be a number"},
        {"material n diffuse 255 0 0", "R must be a number from 0 to 1"},
        {"material n velvet 1 1 1", "material NAME mirror R G B SHINE"},
        {"material m diffuse 1 1 1", "already given on line 2"},
        {"plane m 0 0 0 0 0 0", "the normal is 0 0 0"},
        {"triangle m 0 0 0 1 1 1 2 2 2", "lie on one line"},
        {"image 60000 60000", "2^28"},
        {"samples 1.5", "whole number"},
        {"bounces 9", "from 0 to 8"},
    };
    for (const auto& error : errors) {
        const std::string message = error_of([&] {
            parse_scene(std::string(CAMERA) + "material m diffuse 1 1 1\n" + error.first, "my.scene");
        });
        expect_text(message, "my.scene:3: ");
        expect_text(message, error.second);
    }
    expect_text(error_of([] { parse_scene("", "a"); }), "no camera");
    expect_text(error_of([] { parse_scene("camera 0 5 0 0 0 0 40", "a"); }), "straight up or down");
    expect_text(error_of([] { parse_scene(CAMERA + join(Lines(17, "light point 0 0 0 1 1 1"), "\n"), "a"); }),
                "a:18: a scene may have at most 16 lights");
}

TEST_CASE("ray tracer: a scene reads the same however an editor saved it") {
    const std::string clean = resized_scene("data/scenes/glass.scene", 24, 16);
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + changed(clean, "\n", "\r\n"), changed(clean, "\n", "\r"),
          changed(clean, " ", "\t"), changed(clean, "  ", "\xC2\xA0"), changed(clean, "-", "\xE2\x88\x92"),
          changed(clean, "sphere gold", "Sphere GOLD")}) {
        CHECK(Array(picture_of(saved)).bytes == Array(picture_of(clean)).bytes);
    }
}
