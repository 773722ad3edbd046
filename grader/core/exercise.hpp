// The grader's side of an exercise. Each folder under grader/exercises registers one.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "grader/core/array.hpp"
#include "grader/core/text.hpp"

// Names one input completely, as in "noise:37x21@5:1234".
struct Case {
    std::string pattern;
    int width = 0, height = 0, radius = 0;
    std::uint64_t seed = 0;

    std::string id() const;
    static Case parse(const std::string& id);
};

struct Job {
    Array input;
    Shape output;
    Arguments arguments;
};

// A likely cause. The tag is the same for every student who made that mistake.
struct Hint {
    std::string tag, text;
};
using Hints = std::vector<Hint>;

// A fault of the machine, or a limit of the emulator. It is never scored against a student.
class MachineFault : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Examiner;
struct Trial;

class Exercise {
public:
    struct Facts {
        std::string name;
        Lines patterns;           // that make_job knows
        std::string radius_name;  // empty where the function takes none
        std::string sample;       // what ./run.sh shows by default
        int sample_radius = 0;
        bool allows_any_width = false;  // 0, or more than an image may have
        std::string function = "cuda_" + name;
        std::string input_extension{};  // set where the input is a file's text, to be saved with a failure
    };

    explicit Exercise(Facts description) : facts(std::move(description)) {}
    virtual ~Exercise() = default;

    virtual Job make_job(const Case& input) const = 0;
    virtual Array reference(const Job& job) const = 0;
    virtual Difference compare(const Array& expected, const Array& actual, double tolerance) const {
        return compare_samples(expected, actual, tolerance);
    }

    // Looks for the cause of a wrong result, and may run more cases to find it. Nothing fits: no hint.
    virtual Hints diagnose(Examiner& examiner, const Trial& failure) const = 0;

    // Makes the picture of `source` (a file, or WIDTHxHEIGHT for a generated input), computing with `run`.
    using Run = std::function<Array(const Job&)>;
    virtual Image<uint8_t> show(const std::string& source, int radius, const Run& run) const = 0;

    const std::string& function() const { return facts.function; }
    std::string file() const { return "cuda_" + facts.name + ".cu"; }
    std::string describe(const Case& input) const;

    const Facts facts;
};

std::vector<const Exercise*>& exercises();
const Exercise& find_exercise(const std::string& name);

template <typename T>
bool register_exercise() {
    static const T exercise;
    exercises().push_back(&exercise);
    return true;
}

// "640x480"
std::optional<std::pair<int, int>> parse_size(const std::string& text);

// SplitMix64: the same numbers with every compiler, so that a seed can be replayed anywhere.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return z ^ z >> 31;
    }
    int between(int low, int high) { return low + static_cast<int>(next() % (high - low + 1)); }
    float real(float low = 0, float high = 1) {
        return low + (high - low) * static_cast<float>(next() >> 40) * 0x1p-24f;
    }

private:
    std::uint64_t state_;
};
