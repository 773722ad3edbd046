#include "grader/diagnosis/stencil.hpp"

#include <cmath>

#include "starter/common/image_io.hpp"
#include "starter/common/planes.hpp"

namespace {

constexpr const char* SAMPLE = "data/photos/coffee.png";

Image<uint8_t> mirrored_sample(int width, int height, int left = 0, int top = 0) {
    const Image<uint8_t> photo = read_image(SAMPLE);
    const auto mirror = [](int at, int size) {
        return at / size % 2 == 0 ? at % size : size - 1 - at % size;
    };
    Image<uint8_t> image(width, height, photo.channels());
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            std::memcpy(&image(x, y),
                        &photo(mirror(left + x, photo.width()), mirror(top + y, photo.height())),
                        photo.channels());
        }
    }
    return image;
}

// Uniform in 0 .. 2^bits / 256 of white.
void fill_with_noise(Array& array, Random random, int bits) {
    if (array.is_float()) {
        const float top = static_cast<float>(1 << bits) / 256;
        float* samples = array.data<float>();
        for (std::size_t i = 0, count = array.shape.samples(); i < count; ++i) {
            samples[i] = random.real(0, top);
        }
        return;
    }
    const std::uint64_t mask = 0x0101010101010101 * ((std::uint64_t{1} << bits) - 1);
    for (std::size_t i = 0; i < array.bytes.size(); i += sizeof mask) {
        const std::uint64_t eight = random.next() & mask;
        std::memcpy(&array.bytes[i], &eight, std::min(sizeof eight, array.bytes.size() - i));
    }
}

Exercise::Facts stencil_facts(const std::string& name, const std::string& radius_name, int sample_radius) {
    Exercise::Facts facts{name,
                          {"noise", "dark", "faint", "bright", "white", "spot", "photo"},
                          ImageExercise::image_parameters()};
    if (!radius_name.empty()) facts.parameters.options = {{radius_name, 0, MAX_RADIUS}};
    facts.data = {SAMPLE};
    facts.sample = SAMPLE;
    facts.sample_option = sample_radius;
    facts.has_quick_spot_check = true;
    return facts;
}

}  // namespace

Stencil::Stencil(const std::string& name, const std::string& radius_name, int sample_radius, SampleType type,
                 int channels, int fixed_radius)
    : ImageExercise(stencil_facts(name, radius_name, sample_radius)),
      radius_name_(radius_name),
      type_(type),
      channels_(channels),
      fixed_radius_(fixed_radius) {}

Job Stencil::job_for(Array input, int radius) {
    Job job{{}, {input.shape}, {radius}};
    job.inputs.push_back(std::move(input));
    return job;
}

Case Stencil::case_of(const std::string& pattern, int width, int height, int radius) const {
    const Case input = image_case(pattern, width, height);
    return radius_name_.empty() ? input : input.with(radius_name_, radius);
}

double Stencil::cost(const Case& input) const {
    const double window = 2 * radius_of(input) + 1;
    return Exercise::cost(input) * window * window;
}

Job Stencil::make_job(const Case& input) const {
    const int width = input["width"], height = input["height"];
    Array array({width, height, channels_, type_});
    if (input.pattern == "spot") {
        array.set(array.index(width / 2, height / 2), array.white());
    } else if (input.pattern == "white") {
        for (std::size_t i = 0; i < array.shape.samples(); ++i) array.set(i, array.white());
    } else if (input.pattern == "bright") {
        constexpr float DARKEST = 7.0f / 8;  // large sums with small differences, which need every digit
        Random random(input.seed);
        for (std::size_t i = 0; i < array.shape.samples(); ++i) {
            array.set(i, array.white() * random.real(DARKEST, 1));
        }
    } else if (input.pattern == "photo") {
        constexpr int CUP_LEFT = 170, CUP_TOP = 60;
        const Image<uint8_t> photo = mirrored_sample(width, height, CUP_LEFT, CUP_TOP);
        for (std::size_t i = 0; i < array.shape.samples(); ++i) {
            const std::size_t from = i * photo.channels() / channels_;
            array.set(i, array.white() * photo.data()[from] / UINT8_MAX);
        }
    } else {
        fill_with_noise(array, Random(input.seed),
                        input.pattern == "faint"  ? 3
                        : input.pattern == "dark" ? 7
                                                  : 8);
    }
    return job_for(std::move(array), radius_of(input));
}

bool Stencil::passes_spot_check(const Job& job, const Arrays& actual, double tolerance) const {
    constexpr std::size_t SPOTS = 12;
    const Array& output = actual[0];
    const Shape& shape = output.shape;
    const auto is_known = [](unsigned char byte) { return byte != DEVICE_POISON; };
    const int r = reach(job.arguments.radius);
    for (std::size_t part = 0; part < SPOTS; ++part) {
        const auto first =
            output.bytes.rbegin() + static_cast<std::ptrdiff_t>(output.bytes.size() * part / SPOTS);
        const auto end =
            output.bytes.rbegin() + static_cast<std::ptrdiff_t>(output.bytes.size() * (part + 1) / SPOTS);
        const auto found = std::find_if(first, end, is_known);
        if (found == end) continue;
        const std::size_t sample = (output.bytes.rend() - found - 1) / shape.sample_bytes();
        const int x = static_cast<int>(sample / shape.channels % shape.width),
                  y = static_cast<int>(sample / shape.row_samples());
        const int left = std::max(x - r, 0), top = std::max(y - r, 0);
        const Array window = cut_out(job.inputs[0], left, top, std::min(x + r + 1, shape.width) - left,
                                     std::min(y + r + 1, shape.height) - top);
        const Array right = reference(job_for(window, job.arguments.radius));
        if (!(std::abs(right[right.index(x - left, y - top, static_cast<int>(sample % shape.channels))] -
                       output[sample]) <= tolerance)) {
            return false;
        }
    }
    return true;
}

Image<uint8_t> Stencil::show(const std::string& source, int radius, const Run& run) const {
    const auto filter = [&](const auto& src, auto& dest) {
        const Array output = run(job_for(Array(src), radius))[0];
        std::memcpy(dest.data(), output.bytes.data(), dest.bytes());
    };
    if (channels_ == 3) return filter_rgb(load_or_generate(source), filter);
    return type_ == SampleType::Float ? filter_planes<float>(load_or_generate(source), filter)
                                      : filter_planes<uint8_t>(load_or_generate(source), filter);
}

Image<uint8_t> load_or_generate(const std::string& source) {
    const auto size = parse_size(source);
    return size ? mirrored_sample(size->first, size->second) : read_image(source);
}
