// Image files, as people save them.
#include <filesystem>

#include "starter/common/image_io.hpp"
#include "tests/starter/images.hpp"
#include "tests/support.hpp"

namespace fs = std::filesystem;

TEST_CASE("images: awkward files behave as their names say") {
    const std::string folder = "tests/data/awkward-images";
    const Image<uint8_t> clean = read_image(folder + "/clean.pgm");
    for (const auto& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        INFO(name);
        Image<uint8_t> image;
        const std::string error = error_of([&] { image = read_image(entry.path()); });
        if (starts_with(name, "refused-")) {
            expect_text(error.substr(error.find(": ") + 1),
                        contains(name, "cut-off") ? "cut off" : "too large");
        } else if (error.empty() || !contains(name, "or-refused")) {
            CHECK_MESSAGE(is_close(image, clean), error);
        }
    }
}

TEST_CASE("images: each format is read by content and refused when cut off") {
    const ScratchFolder folder;
    for (const auto& [extension, channels] :
         {std::pair{"png", 4}, {"bmp", 3}, {"ppm", 3}, {"pgm", 1}, {"pbm", 1}}) {
        const std::string path = folder / (std::string("image.") + extension);
        write_image(path, ramp(channels));
        const std::string bytes = read_file(path);
        write_file(folder / "misnamed.jpg", bytes);
        CHECK(is_close(read_image(folder / "misnamed.jpg"), ramp(channels)));
        for (std::size_t size = 0; size + 20 < bytes.size(); size += 7) {
            write_file(path, bytes.substr(0, size));
            CHECK_THROWS(read_image(path));
        }
    }
}

TEST_CASE("images: a large one starts on a huge page and is copied like any other") {
    Image<float> large(1031, 523);
    CHECK(reinterpret_cast<std::uintptr_t>(large.data()) % HugePageAllocator<float>::PAGE_BYTES == 0);
    large(1030, 522) = 1;
    Image<float> copy(3, 2);
    copy = large;
    large = Image<float>(3, 2);
    CHECK(copy(0, 0) == 0);
    CHECK(copy(1030, 522) == 1);
}

TEST_CASE("images: a photograph is turned as its EXIF tag says") {
    using namespace std::string_literals;
    const ScratchFolder folder;
    const std::string turn_right =
        "\xFF\xE1\0\x22"s + "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"s;
    write_file(folder / "turned.jpg", read_file("data/photos/rocket.jpg").insert(2, turn_right));
    const Image<uint8_t> plain = read_image("data/photos/rocket.jpg"),
                         turned = read_image(folder / "turned.jpg");
    REQUIRE(turned.width() == plain.height());
    for (const int y : {3, 200, 400}) CHECK(turned(plain.height() - 1 - y, 320) == plain(320, y));
}
