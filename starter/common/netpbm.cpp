#include "netpbm.hpp"

#include <cctype>
#include <limits>

namespace {

constexpr long long LARGEST_MAXVAL = 65535;

[[noreturn]] void cut_off() {
    throw std::runtime_error("the file is cut off: it ends before the last pixel. Copy it again.");
}

void skip_comment(std::istream& file) {
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
}

void skip_to_value(std::istream& file) {
    while ((file >> std::ws).peek() == '#') skip_comment(file);
    if (file.eof()) cut_off();
}

bool read_digit(std::istream& file) {
    skip_to_value(file);
    const int digit = file.get();
    if (digit != '0' && digit != '1') {
        throw std::runtime_error("the file is damaged: a bitmap's pixels must be 0 or 1");
    }
    return digit == '1';
}

long long read_number(std::istream& file, const char* what) {
    skip_to_value(file);
    long long number = 0;
    if (!(file >> number) || number < 0) {
        throw std::runtime_error(std::string("the file is damaged: its ") + what + " is not a valid number");
    }
    return number;
}

long long bytes_left(std::istream& file) {
    const std::streampos here = file.tellg();
    const long long left = file.seekg(0, std::ios::end).tellg() - here;
    file.seekg(here);
    return left;
}

// One white-space byte ends the header. Windows tools write CR LF, but after a lone CR a byte 10 is
// a pixel, so the file's length decides.
void skip_end_of_header(std::istream& file, long long raster_bytes) {
    const int separator = file.get();
    if (separator == '#') skip_comment(file);
    if (separator == '\r' && file.peek() == '\n' && bytes_left(file) > raster_bytes) file.get();
}

// In a bitmap 1 is black. P1 has a digit for each pixel, with or without spaces; P4 packs each row into
// bytes.
Image<uint8_t> decode_bitmap(std::istream& file, int width, int height, bool ascii) {
    const long long least_bytes = static_cast<long long>(ascii ? width : (width + 7) / 8) * height;
    if (!ascii) skip_end_of_header(file, least_bytes);
    if (!file || bytes_left(file) < least_bytes) cut_off();

    Image<uint8_t> image(width, height);
    int byte = 0;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            if (!ascii && x % 8 == 0) byte = file.get();
            const bool is_black = ascii ? read_digit(file) : (byte >> (7 - x % 8) & 1) != 0;
            image(x, y) = is_black ? 0 : UINT8_MAX;
        }
    }
    return image;
}

}  // namespace

Image<uint8_t> decode_netpbm(std::istream& file) {
    const int kind = file.ignore().get();
    if (kind < '1' || kind > '6') {
        throw std::runtime_error(
            "of Netpbm's formats only PBM, PGM and PPM (P1 to P6) are read. "
            "Convert the file to PGM or PNG.");
    }
    const bool ascii = kind <= '3';
    const int channels = kind == '3' || kind == '6' ? 3 : 1;
    const long long width = read_number(file, "width");
    const long long height = read_number(file, "height");
    check_image_size(width, height);
    if (kind == '1' || kind == '4') {
        return decode_bitmap(file, static_cast<int>(width), static_cast<int>(height), ascii);
    }
    const long long maxval = read_number(file, "maxval");
    if (maxval < 1 || maxval > LARGEST_MAXVAL) {
        throw std::runtime_error("the file is damaged: its maxval " + std::to_string(maxval) +
                                 " is not in 1..65535");
    }

    const bool two_bytes = !ascii && maxval > UINT8_MAX;
    const long long least_bytes = width * height * channels * (two_bytes ? 2 : 1);
    if (!ascii) skip_end_of_header(file, least_bytes);
    if (!file || bytes_left(file) < least_bytes) cut_off();

    Image<uint8_t> image(static_cast<int>(width), static_cast<int>(height), channels);
    if (!ascii && maxval == UINT8_MAX) {
        file.read(reinterpret_cast<char*>(image.data()), least_bytes);
        return image;
    }
    for (std::size_t i = 0; i < image.size(); ++i) {
        long long value = ascii ? read_number(file, "pixel data") : file.rdbuf()->sbumpc();
        if (two_bytes) value = value * 256 + file.rdbuf()->sbumpc();
        if (value > maxval) {
            throw std::runtime_error("the file is damaged: sample " + std::to_string(value) +
                                     " is above its maxval " + std::to_string(maxval));
        }
        image.data()[i] = static_cast<uint8_t>((value * UINT8_MAX + maxval / 2) / maxval);
    }
    return image;
}

std::string encode_netpbm(const Image<uint8_t>& image) {
    std::string bytes = (image.channels() == 1 ? "P5\n" : "P6\n") + std::to_string(image.width()) + " " +
                        std::to_string(image.height()) + "\n255\n";
    bytes.append(reinterpret_cast<const char*>(image.data()), image.size());
    return bytes;
}
