#include "image_io.hpp"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <memory>

#include "exif.hpp"
#include "files.hpp"
#include "netpbm.hpp"
#include "planes.hpp"

namespace {

constexpr int JPEG_QUALITY = 95;
constexpr int PNG_PAETH_FILTER = 4;

// stb_image makes up the pixels that a cut-off JPEG or BMP lacks, so this notes when it asks for more
// than the file has.
struct StbSource {
    std::istream& file;
    bool ran_out = false;

    StbSource* rewound() {
        file.clear();
        file.seekg(0);
        ran_out = false;
        return this;
    }
};

const stbi_io_callbacks STB_CALLBACKS = {
    [](void* user, char* data, int size) {
        auto& source = *static_cast<StbSource*>(user);
        const auto got = static_cast<int>(source.file.read(data, size).gcount());
        source.ran_out |= got == 0 && size > 0;
        return got;
    },
    [](void* user, int count) { static_cast<StbSource*>(user)->file.ignore(count); },
    [](void* user) {
        auto& source = *static_cast<StbSource*>(user);
        return static_cast<int>(source.file.peek() == EOF);
    }};

// stb_image calls a very large PNG "unknown", so its size is read here.
void check_png_size(std::istream& file) {
    constexpr int SIZE_OFFSET = 16;
    unsigned char bytes[8];
    if (!file.seekg(SIZE_OFFSET).read(reinterpret_cast<char*>(bytes), sizeof bytes)) return;
    long long sides[2] = {};
    for (int i = 0; i < 8; ++i) sides[i / 4] = sides[i / 4] * 256 + bytes[i];
    check_image_size(sides[0], sides[1]);
}

Image<uint8_t> decode_with_stb(std::istream& file) {
    StbSource source{file};
    int width = 0, height = 0, channels = 0;
    if (stbi_info_from_callbacks(&STB_CALLBACKS, source.rewound(), &width, &height, &channels) != 0) {
        check_image_size(width, std::abs(height));  // a top-down BMP has a negative height
    }
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_callbacks(&STB_CALLBACKS, source.rewound(), &width, &height, &channels, 0),
        stbi_image_free);
    if (source.ran_out || (!pixels && file.eof())) {
        throw std::runtime_error(
            "the file is cut off or damaged: it ends before the image does. Copy it again.");
    }
    if (!pixels) {
        throw std::runtime_error(std::string("the file is damaged or of an unsupported kind (") +
                                 stbi_failure_reason() + "). Save it again as PNG.");
    }
    Image<uint8_t> image(width, height, channels);
    std::copy_n(pixels.get(), image.size(), image.data());
    return image;
}

Image<uint8_t> decode(std::istream& file) {
    char start[2] = {};
    if (file.read(start, sizeof start).gcount() == 0) throw std::runtime_error("the file is empty");
    file.seekg(0);
    const std::string magic(start, sizeof start);
    if (start[0] == 'P' && start[1] >= '1' && start[1] <= '7') return decode_netpbm(file);
    if (magic == "\xFF\xD8") return turn_upright(decode_with_stb(file), file);
    if (magic == "\x89P") {
        check_png_size(file);
    } else if (magic != "BM") {
        throw std::runtime_error(
            "this is not a PNG, JPEG, BMP, PBM, PGM or PPM image. Convert it to one of those.");
    }
    return decode_with_stb(file);
}

std::string extension_of(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    for (char& letter : extension) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return extension;
}

std::string encode(const std::string& extension, const Image<uint8_t>& image) {
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    };
    const int width = image.width(), height = image.height(), channels = image.channels();
    int written = 0;
    if (extension == ".png") {
        stbi_write_force_png_filter = PNG_PAETH_FILTER;  // trying all five on every row is slow
        written = stbi_write_png_to_func(append, &bytes, width, height, channels, image.data(), 0);
    } else if (extension == ".bmp") {
        const Image<uint8_t> colour = with_channels(image, has_alpha(image) ? 4 : 3);
        written = stbi_write_bmp_to_func(append, &bytes, width, height, colour.channels(), colour.data());
    } else if (extension == ".jpg" || extension == ".jpeg") {
        written = stbi_write_jpg_to_func(append, &bytes, width, height, channels, image.data(), JPEG_QUALITY);
    } else {
        return encode_netpbm(with_channels(image, extension == ".ppm" ? 3 : colour_channels(image)));
    }
    if (written == 0) throw std::runtime_error("not enough memory to encode the image");
    return bytes;
}

}  // namespace

Image<uint8_t> read_image(const std::string& path) {
    std::ifstream file = open_file(path);
    try {
        return decode(file);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(path + ": " + error.what());
    }
}

void check_image_extension(const std::string& path) {
    for (const char* known : {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pnm", ".pbm"}) {
        if (extension_of(path) == known) return;
    }
    throw std::runtime_error(path +
                             ": the extension names no format that can be written. "
                             "End the name in .png, .jpg, .bmp, .pgm, .ppm, .pnm or .pbm.");
}

void write_image(const std::string& path, const Image<uint8_t>& image) {
    check_image_extension(path);
    write_file(path, encode(extension_of(path), image));
}
