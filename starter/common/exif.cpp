#include "exif.hpp"

#include <algorithm>
#include <string>

namespace {

constexpr int APP1_MARKER = 0xE1;
constexpr int START_OF_SCAN_MARKER = 0xDA;
constexpr std::size_t ORIENTATION_TAG = 0x0112;
constexpr std::size_t ENTRY_BYTES = 12;

// The TIFF structure inside the JPEG's Exif segment, or nothing.
std::string find_exif(std::istream& jpeg) {
    const std::string signature("Exif\0\0", 6);
    jpeg.clear();
    jpeg.seekg(2);
    while (jpeg.get() == 0xFF) {
        const int marker = jpeg.get();
        const int high = jpeg.get();
        const int length = high * 256 + jpeg.get() - 2;
        if (marker == START_OF_SCAN_MARKER || length < 0) break;
        std::string segment(length, '\0');
        jpeg.read(segment.data(), length);
        if (marker == APP1_MARKER && segment.rfind(signature, 0) == 0) {
            return segment.substr(signature.size());
        }
    }
    return "";
}

// 1 (upright) to 8, as Exif numbers them.
std::size_t orientation(const std::string& tiff) {
    const auto number = [&](std::size_t at, std::size_t bytes) {
        std::size_t value = 0;
        for (std::size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i) {
            value = value * 256 + static_cast<uint8_t>(tiff[tiff[0] == 'I' ? at + bytes - 1 - i : at + i]);
        }
        return value;
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0; i < number(directory, 2); ++i) {
        const std::size_t entry = directory + 2 + i * ENTRY_BYTES;
        if (number(entry, 2) == ORIENTATION_TAG) return number(entry + 8, 2);
    }
    return 1;
}

}  // namespace

Image<uint8_t> turn_upright(Image<uint8_t> image, std::istream& jpeg) {
    const std::size_t way = orientation(find_exif(jpeg));
    if (way < 2 || way > 8) return image;
    const bool transposed = way >= 5;
    const bool mirror_x = way == 2 || way == 3 || way == 7 || way == 8;
    const bool mirror_y = way == 3 || way == 4 || way == 6 || way == 7;

    Image<uint8_t> upright(transposed ? image.height() : image.width(),
                           transposed ? image.width() : image.height(), image.channels());
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            const uint8_t* pixel =
                &image(mirror_x ? image.width() - 1 - x : x, mirror_y ? image.height() - 1 - y : y);
            std::copy_n(pixel, image.channels(), transposed ? &upright(y, x) : &upright(x, y));
        }
    }
    return upright;
}
