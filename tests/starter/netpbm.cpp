// Bitmaps, which hold one bit for each pixel.
#include "starter/common/netpbm.hpp"

#include <sstream>

#include "grader/core/random.hpp"
#include "tests/starter/images.hpp"
#include "tests/support.hpp"

namespace {

Image<uint8_t> decode(const std::string& bytes) {
    std::istringstream file(bytes);
    return decode_netpbm(file);
}

}  // namespace

TEST_CASE("images: a bitmap loads in every spelling and is refused when cut off") {
    Random random(4);
    for (int round = 0; round < 50; ++round) {
        Image<uint8_t> image(random.between(1, 26), random.between(1, 5));
        const std::string size = format("%d %d", image.width(), image.height());
        std::string spaced = "P1\n# a comment\n" + size + "\n", dense = "P1 " + size + "\r\n", packed;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const int black = random.between(0, 1);
                image(x, y) = black == 1 ? 0 : 255;
                spaced += format("%d ", black);
                dense += std::to_string(black);
                if (x % 8 == 0) packed += '\0';
                packed.back() = static_cast<char>(packed.back() | black << (7 - x % 8));
            }
        }
        const std::string binary = "P4\n" + size + "\n" + packed;
        for (const std::string& bytes : {spaced, dense, binary, "P4\r\n" + size + "\r\n" + packed}) {
            CHECK(is_close(decode(bytes), image));
        }
        for (const std::string& bytes : {dense, binary}) {
            expect_text(error_of([&] { decode(bytes.substr(0, bytes.size() - 1)); }), "cut off");
        }
    }
    expect_text(error_of([] { decode("P1 2 1 0 2"); }), "must be 0 or 1");
}
