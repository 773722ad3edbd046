// The reader of scene files.
#include "scene.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <map>
#include <sstream>

#include "../common/image.hpp"

namespace {

using Words = std::vector<std::string>;

// Every kind of line. Lower-case words stand as they are, and the others are its values.
const Words GRAMMAR = {
    "image WIDTH HEIGHT",
    "samples COUNT",
    "bounces COUNT",
    "camera X Y Z TARGET_X TARGET_Y TARGET_Z DEGREES",
    "sky R G B ZENITH_R ZENITH_G ZENITH_B",
    "ambient R G B",
    "light point X Y Z R G B",
    "light area X Y Z UX UY UZ VX VY VZ R G B SAMPLES",
    "material NAME diffuse R G B",
    "material NAME checker R G B R2 G2 B2 SIZE",
    "material NAME stripes R G B R2 G2 B2 SIZE",
    "material NAME mirror R G B SHINE",
    "material NAME glass R G B INDEX",
    "sphere MATERIAL X Y Z RADIUS",
    "plane MATERIAL X Y Z NORMAL_X NORMAL_Y NORMAL_Z",
    "triangle MATERIAL X1 Y1 Z1 X2 Y2 Z2 X3 Y3 Z3",
};
const Words SURFACES = {"diffuse", "checker", "stripes", "mirror", "glass"};  // in the order of Surface

constexpr float SMALLEST_SIZE = 0.01f;  // ten times SURFACE_OFFSET
constexpr float BRIGHTEST_LIGHT = 100;

[[noreturn]] void refuse(const std::string& cause) {
    throw std::invalid_argument(cause);
}

Words words_of(const std::string& line) {
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::string quoted(std::string word) {
    constexpr std::size_t LONGEST = 40;
    std::replace_if(word.begin(), word.end(), [](unsigned char letter) { return std::iscntrl(letter); }, '?');
    return "'" + word.substr(0, LONGEST) + "'";
}

// GRAMMAR, split into words once and not for every line.
const std::vector<Words> RULES = [] {
    std::vector<Words> rules(GRAMMAR.size());
    std::transform(GRAMMAR.begin(), GRAMMAR.end(), rules.begin(), words_of);
    return rules;
}();

std::string keywords() {
    std::string known;
    for (const Words& rule : RULES) {
        if (known.find(" " + rule[0]) == std::string::npos) known += " " + rule[0];
    }
    return known;
}

// One line, matched with its rule. The values are taken from left to right.
class Line {
public:
    explicit Line(Words words) : words_(std::move(words)) {
        std::string similar;
        for (std::size_t i = 0; i < RULES.size(); ++i) {
            if (RULES[i][0] != words_[0]) continue;
            const std::string& rule = GRAMMAR[i];
            names_ = RULES[i];
            similar += "\n    " + rule;
            if (!has_the_fixed_words()) continue;
            if (words_.size() == names_.size()) return;
            refuse("this line has " + std::to_string(words_.size()) + " words, and needs " +
                   std::to_string(names_.size()) + ", with spaces between them:\n    " + rule);
        }
        refuse(similar.empty() ? "no line starts with " + quoted(words_[0]) + ". Choose from:" + keywords()
                               : "write one of these:" + similar);
    }

    const std::string& word() { return words_[next_++]; }

    float number(float least, float most) {
        const std::string &name = names_[next_], &text = word();
        char* end = nullptr;
        const float value = std::strtof(text.c_str(), &end);
        if (*end != 0 || !(value >= least && value <= most)) {
            std::ostringstream cause;
            cause << name << " must be a number from " << least << " to " << most
                  << ", written like 0.5, not " << quoted(text);
            refuse(cause.str());
        }
        return value;
    }

    int count(int least, int most) {
        const float value = number(least, most);
        if (value != std::floor(value)) {
            refuse(names_[next_ - 1] + " must be a whole number, not " + quoted(words_[next_ - 1]));
        }
        return static_cast<int>(value);
    }

    Vec3 triple(float least, float most) {
        return {number(least, most), number(least, most), number(least, most)};
    }
    Vec3 point() { return triple(-MAX_DISTANCE, MAX_DISTANCE); }

private:
    bool has_the_fixed_words() const {
        for (std::size_t i = 0; i < names_.size(); ++i) {
            if (std::islower(names_[i][0]) != 0 && (i >= words_.size() || words_[i] != names_[i])) {
                return false;
            }
        }
        return true;
    }

    Words words_, names_;
    std::size_t next_ = 0;
};

Vec3 unit(Vec3 vector, const char* cause_if_zero) {
    constexpr float SHORTEST = 1e-9f;
    if (length(vector) < SHORTEST) refuse(cause_if_zero);
    return normalise(vector);
}

Camera read_camera(Line& line) {
    const Vec3 eye = line.point();
    const Vec3 forward = unit(line.point() - eye, "the camera stands on its target. Move one of them.");
    const Vec3 right =
        unit(cross(forward, {0, 1, 0}),
             "the camera looks straight up or down, so its picture has no top. Move the target a little.");
    return {eye, forward, right, cross(right, forward),
            static_cast<float>(std::tan(line.number(1, 179) * M_PI / 360))};
}

Light read_light(Line& line) {
    if (line.word() == "point") return {line.point(), {}, {}, line.triple(0, BRIGHTEST_LIGHT), 1};
    return {line.point(), line.point(), line.point(), line.triple(0, BRIGHTEST_LIGHT),
            line.count(1, MAX_SAMPLES_A_SIDE)};
}

Material read_material(Line& line) {
    Material material{};
    material.surface =
        static_cast<Surface>(std::find(SURFACES.begin(), SURFACES.end(), line.word()) - SURFACES.begin());
    material.colour = line.triple(0, 1);
    if (material.surface == Surface::Mirror) material.shine = line.number(0, 1);
    if (material.surface == Surface::Glass) material.index = line.number(1, 3);
    if (material.surface == Surface::Checker || material.surface == Surface::Stripes) {
        material.second_colour = line.triple(0, 1);
        material.size = line.number(SMALLEST_SIZE, MAX_DISTANCE);
    }
    return material;
}

Object read_object(const std::string& form, int material, Line& line) {
    if (form == "sphere") {
        return {Form::Sphere, material, line.point(), {}, {}, line.number(SMALLEST_SIZE, MAX_DISTANCE)};
    }
    if (form == "plane") {
        return {Form::Plane,  material,
                line.point(), unit(line.point(), "the normal is 0 0 0. A floor has 0 1 0."),
                {},           0};
    }
    const Object triangle{Form::Triangle, material, line.point(), line.point(), line.point(), 0};
    unit(cross(triangle.b - triangle.a, triangle.c - triangle.a), "the three corners lie on one line.");
    return triangle;
}

template <typename T>
void add(std::vector<T>& list, const T& item, std::size_t limit, const char* name) {
    if (list.size() == limit) refuse("a scene may have at most " + std::to_string(limit) + " " + name);
    list.push_back(item);
}

class Reader {
public:
    void read(Line line, int number) {
        const std::string keyword = line.word();
        if (keyword == "light") return add(scene_.lights, read_light(line), MAX_LIGHTS, "lights");
        if (keyword == "material") {
            const std::string name = line.word();
            define_once("material " + quoted(name), number);
            materials_[name] = static_cast<int>(scene_.materials.size());
            return add(scene_.materials, read_material(line), MAX_MATERIALS, "materials");
        }
        if (keyword == "sphere" || keyword == "plane" || keyword == "triangle") {
            const std::string name = line.word();
            if (materials_.count(name) == 0) {
                refuse("there is no material " + quoted(name) + ". Define it on an earlier line.");
            }
            return add(scene_.objects, read_object(keyword, materials_[name], line), MAX_OBJECTS, "objects");
        }
        define_once(keyword, number);
        read_setting(keyword, line, scene_.view);
    }

    Scene finish() {
        if (defined_.count("camera") == 0) {
            refuse("the scene has no camera. Add a line such as: camera 0 1 5  0 0 0  40");
        }
        return std::move(scene_);
    }

private:
    static void read_setting(const std::string& keyword, Line& line, View& view) {
        if (keyword == "camera") view.camera = read_camera(line);
        if (keyword == "samples") view.samples = line.count(1, MAX_SAMPLES_A_SIDE);
        if (keyword == "bounces") view.bounces = line.count(0, MAX_BOUNCES);
        if (keyword == "ambient") view.ambient = line.triple(0, 1);
        if (keyword == "sky") {
            view.horizon = line.triple(0, 1);
            view.zenith = line.triple(0, 1);
        }
        if (keyword == "image") {
            view.width = line.count(1, MAX_IMAGE_SIDE);
            view.height = line.count(1, MAX_IMAGE_SIDE);
            check_image_size(view.width, view.height);
        }
    }

    void define_once(const std::string& what, int number) {
        const auto [entry, is_new] = defined_.emplace(what, number);
        if (!is_new) refuse(what + " is already given on line " + std::to_string(entry->second));
    }

    Scene scene_{
        {{}, 640, 480, /*samples=*/1, /*bounces=*/4, /*ambient=*/{0.1f, 0.1f, 0.1f}, {}, {}}, {}, {}, {}};
    std::map<std::string, int> materials_, defined_;
};

// Undoes what editors and word processors do to plain text. Letter case carries no meaning either.
std::string plain_text(const std::string& text) {
    const std::pair<std::string_view, char> replacements[] = {
        {"\r\n", '\n'}, {"\r", '\n'}, {"\xEF\xBB\xBF", ' '}, {"\xC2\xA0", ' '}, {"\xE2\x88\x92", '-'}};
    std::string plain;
    for (std::size_t at = 0; at < text.size();) {
        const auto* found = std::find_if(
            std::begin(replacements), std::end(replacements),
            [&](const auto& pair) { return text.compare(at, pair.first.size(), pair.first) == 0; });
        const bool is_replaced = found != std::end(replacements);
        plain += is_replaced ? found->second
                             : static_cast<char>(std::tolower(static_cast<unsigned char>(text[at])));
        at += is_replaced ? found->first.size() : 1;
    }
    return plain;
}

}  // namespace

Scene parse_scene(const std::string& text, const std::string& name) {
    Reader reader;
    int number = 0;
    try {
        if (text.find('\0') != std::string::npos) {
            refuse("this is not a scene in UTF-8 text. If it is a scene, save it as UTF-8.");
        }
        std::istringstream lines(plain_text(text));
        for (std::string line; std::getline(lines, line);) {
            ++number;
            Words words = words_of(line.substr(0, line.find('#')));
            if (!words.empty()) reader.read(Line(std::move(words)), number);
        }
        return reader.finish();
    } catch (const std::exception& error) {
        throw std::runtime_error(name + ":" + std::to_string(std::max(number, 1)) + ": " + error.what());
    }
}
