// The programs and their image files, as a user meets them.
#include <filesystem>

#include "grader/core/array.hpp"
#include "starter/common/gpu_advice.hpp"
#include "starter/common/image_io.hpp"
#include "tests/support.hpp"

namespace fs = std::filesystem;

namespace {

constexpr const char* GREY = "tests/data/golden/grey.png";

Finished run_program(const std::string& line) {
    return shell(backend_folder() + "/bin/" + line);
}

bool is_close(const Image<uint8_t>& a, const Image<uint8_t>& b, int levels = 0) {
    return a.width() == b.width() && a.size() == b.size() &&
           compare_samples(Array(a), Array(b), levels).acceptable;
}

Image<uint8_t> ramp(int channels) {
    Image<uint8_t> image(13, 7, channels);
    for (std::size_t i = 0; i < image.size(); ++i) image.data()[i] = static_cast<uint8_t>(i * 37 + 1);
    return image;
}

}  // namespace

TEST_CASE("programs: the serial code agrees with SciPy") {
    const ScratchFolder folder;
    const auto check = [&](const std::string& command, const std::string& input, const std::string& result,
                           int levels) {
        const std::string stem = "tests/data/golden/" + input;
        REQUIRE(run_program(command + " " + stem + ".png " + folder / "out.png").ending.succeeded());
        CHECK_MESSAGE(
            is_close(read_image(folder / "out.png"), read_image(stem + "." + result + ".png"), levels),
            command);
    };
    for (const std::string radius : {"1", "5", "32"}) {
        check("cuda-blur-stencil serial " + radius, "grey", "blur" + radius, 1);
    }
    for (const std::string radius : {"1", "3", "32"}) {
        check("cuda-average-filter serial " + radius, "grey", "average" + radius, 0);
    }
    check("cuda-sobel serial", "rgb", "sobel", 0);
    check("cuda-sobel cuda", "rgb", "sobel", 2);
}

TEST_CASE("programs: colour stays colour and alpha is carried through") {
    const ScratchFolder folder;
    for (const int channels : {1, 2, 3, 4}) {
        const Image<uint8_t> input = ramp(channels);
        write_image(folder / "in.png", input);
        for (const std::string program : {"cuda-blur-stencil serial 2", "cuda-average-filter serial 2",
                                          "cuda-sobel cuda", "cuda-warmup serial fade"}) {
            REQUIRE(
                run_program(program + " " + folder / "in.png" + " " + folder / "out.png").ending.succeeded());
            const Image<uint8_t> output = read_image(folder / "out.png");
            REQUIRE(output.channels() == channels);
            CHECK(!is_close(output, input));
            if (channels % 2 == 0) CHECK(output(5, 3, channels - 1) == input(5, 3, channels - 1));
        }
    }
}

TEST_CASE("programs: errors name their cause and leave the old output whole") {
    const ScratchFolder folder;
    const std::string out = " " + folder / "out.png", grey = std::string(" ") + GREY;
    write_file(folder / "out.png", "earlier result");
    const std::tuple<std::string, int, const char*> errors[] = {
        {"cuda-blur-stencil", 1, "usage:"},
        {"cuda-blur-stencil gpu 1" + grey + out, 1, "serial or cuda"},
        {"cuda-blur-stencil serial 256" + grey + out, 1, "from 0 to 255"},
        {"cuda-blur-stencil serial 2.5" + grey + out, 1, "whole number"},
        {"cuda-blur-stencil serial 1 nowhere.png" + out, 2, "nowhere.png: No such file"},
        {"cuda-blur-stencil serial 1 Makefile" + out, 2, "not a PNG"},
        {"cuda-blur-stencil serial 1" + grey + " out.tiff", 2, "extension"},
        {"cuda-blur-stencil cuda 1" + grey + out, 2, "not written yet"},
        {"cuda-raytracer serial Makefile" + out, 2, "Makefile:3: no line starts with"},
        {"cuda-raytracer my-rays data/scenes/poster.scene" + out, 2, "my_view_ray is not written yet"},
    };
    for (const auto& [line, code, cause] : errors) {
        const Finished run = run_program(line);
        CHECK(run.ending.code == code);
        expect_text(run.output, cause);
    }
    const std::string blur = backend_folder() + "/bin/cuda-blur-stencil serial 1" + grey;
    expect_text(shell("ulimit -f 1; " + blur + out).output, "File too large");
    fs::create_symlink("/dev/full", folder / "full.png");
    expect_text(shell(blur + " " + folder / "full.png").output, "No space left");
    CHECK(read_file(folder / "out.png") == "earlier result");
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("programs: run.sh prints a row for each version") {
    const Finished run = shell("./run.sh blur 70x40 3");
    CHECK(run.ending.succeeded());
    expect_text(run.output, "yours - - - - not written yet");
    Lines right;
    for (const std::string& line : split_lines(run.output)) {
        if (contains(line + "\n", " right\n")) right.push_back(split(line)[0]);
    }
    CHECK(right == Lines{"naive", "timed", "tiled", "coalesced", "overlapped", "tuned"});
    CHECK(is_close(read_image("build/pictures/blur/tuned.png"), read_image("build/pictures/blur/serial.png"),
                   1));
    expect_text(shell("./run.sh blurr").output, "'blurr' is not an exercise");
}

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

TEST_CASE("advice: each fault of the machine gets its cure") {
    CHECK(gpu_advice({GpuProblem::None, 13000, 13000, 90}).empty());
    expect_text(gpu_advice({GpuProblem::NoDevice, 12090, 12090, 0}), "srun -A");
    expect_text(gpu_advice({GpuProblem::DriverTooOld, 0, 12090, 0}), "No GPU can be used");
    expect_text(gpu_advice({GpuProblem::DriverTooOld, 12040, 13000, 0}), "runs CUDA up to 12.4");
    expect_text(gpu_advice({GpuProblem::NoCodeForCard, 13000, 13000, 70}), "CUDA 13 dropped the V100");
    expect_text(gpu_advice({GpuProblem::NoCodeForCard, 13000, 12090, 61}), "make ARCH=sm_61");
}

TEST_CASE("advice: the build covers the cards that the toolkit knows") {
    const ScratchFolder folder;
    const auto architectures = [&](const std::string& known, const std::string& in_sight,
                                   const std::string& asked = "") {
        write_file(folder / "nvcc",
                   "#!/bin/sh\n[ $1 = --version ] && echo release 13.0, || printf 'sm_%s\\n' " + known);
        write_file(folder / "nvidia-smi", "#!/bin/sh\necho " + in_sight);
        return shell("chmod +x " + folder.path() + "/*; PATH=" + folder.path() +
                     ":$PATH bash tools/architectures.sh nvcc V100 sm_70 '" + asked + "'")
            .output;
    };
    CHECK(architectures("70 80 90", "9.0") ==
          "-gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=sm_90 "
          "-gencode=arch=compute_70,code=compute_70\n");
    CHECK(architectures("70 80 90", "12.0") ==
          "-gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_70,code=compute_70\n");
    CHECK(architectures("70 80 90", "9.0", "sm_80") ==
          "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80\n");
    expect_text(architectures("75 90", ""), "cannot build for the site's V100");
    expect_text(architectures("75 90", "", "sm_70"), "CUDA 13 dropped the V100");

    const std::string refusal =
        "sh -c 'echo unsupported GNU version! gcc versions later than 13 are not supported! >&2; exit 1'";
    expect_text(shell("bash tools/check_toolkit.sh " + refusal).output, "make CXX=g++-13");
}
