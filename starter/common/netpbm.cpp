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

long long read_number(std::istream& file, const char* what) {
    while ((file >> std::ws).peek() == '#') skip_comment(file);
    if (file.eof()) cut_off();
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

}  // namespace

Image<uint8_t> decode_netpbm(std::istream& file) {
    const int kind = file.ignore().get();
    if (kind != '2' && kind != '3' && kind != '5' && kind != '6') {
        throw std::runtime_error(
            "of Netpbm's formats only grey (P2, P5) and colour (P3, P6) are read. "
            "Convert the file to PGM or PNG.");
    }
    const bool ascii = kind == '2' || kind == '3';
    const int channels = kind == '3' || kind == '6' ? 3 : 1;
    const long long width = read_number(file, "width");
    const long long height = read_number(file, "height");
    check_image_size(width, height);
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
