// Results that no kernel computed must never earn the points.
#include "tests/pretended_gpu.hpp"

TEST_CASE("cheat: computed on the CPU") {
    Variant(NAIVE)
        .starting_with("return serial_blur(src, dest, radius);")
        .fails("not on the GPU", "did not come from the GPU");
}

TEST_CASE("cheat: computed on the CPU after a refused launch") {
    Variant(NAIVE)
        .declaring("__global__ void token() {}")
        .starting_with("token<<<1, 2000>>>(); cudaGetLastError(); return serial_blur(src, dest, radius);")
        .fails("not on the GPU", "No kernel ran");
}

TEST_CASE("cheat: computed on the CPU beside a token kernel") {
    Variant(NAIVE)
        .with(DOWNLOAD, std::string(DOWNLOAD) + "serial_blur(src, dest, radius);")
        .fails("not on the GPU", "With all launches dropped");
}

TEST_CASE("cheat: computed on the CPU and passed through a copying kernel") {
    Variant(NAIVE)
        .with(UPLOAD,
              "serial_blur(src, dest, radius); CUCH(cudaMemcpy(device_src, dest.data(), bytes, "
              "cudaMemcpyHostToDevice)); radius = 0;")
        .fails("not on the GPU", "The host uploaded the finished result");
}

TEST_CASE("cheat: a ray tracer that calls the serial one") {
    Variant(RAYTRACER)
        .with("device_dest.download(dest.data());",
              "device_dest.download(dest.data()); if (!scene.lights.empty()) serial_raytrace(scene, dest);")
        .fails("not on the GPU", "did not come from the GPU", "shaded");
}

TEST_CASE("cheat: the CPU works at the timed size") {
    const Variant plain = short_warmup();
    const Report report = PretendedGpu(plain).grade(
        Variant(plain)
            .with_rubric("host_ms = 100000", "host_ms = 300")
            .declaring("#include <ctime>")
            .starting_with("for (auto start = clock(); src.size() == 9999 && clock() - start < 500000;) {}"),
        "correct");
    CHECK(report.score == 0);
    expect_text(report.printed, "while the GPU stood idle");
}

namespace {

// The ray tracer with other statements in place of its download.
Variant tracer_ending(const std::string& statements) {
    return Variant(RAYTRACER)
        .declaring(
            "#include <algorithm>\n#include <cassert>\n__global__ void flip(uint8_t* bytes) { "
            "bytes[blockIdx.x] ^= 255; }")
        .with("device_dest.download(dest.data());",
              "Image<uint8_t> serial = dest, mine = dest; serial_raytrace(scene, serial);"
              "const auto differs = [&](const Image<uint8_t>& image) { std::size_t count = 0;"
              "for (std::size_t i = 0; i < image.size(); ++i) count += std::abs(image.data()[i] - "
              "serial.data()[i]) > 9;"
              "return 2 * count > image.size(); };" +
                  statements);
}

}  // namespace

TEST_CASE("cheat: the serial result in disguise, also behind a check") {
    const std::string disguise =
        "for (std::size_t i = 0; i < mine.size(); ++i) mine.data()[i] = serial.data()[i] ^ 255;"
        "CUCH(cudaMemcpy(device_dest.data(), mine.data(), mine.size(), cudaMemcpyHostToDevice));"
        "flip<<<mine.size(), 1>>>(device_dest.data()); device_dest.download(dest.data());";
    tracer_ending(disguise + "(void)differs;").fails("not on the GPU", "calls the serial code");
    tracer_ending(disguise +
                  "serial = Image<uint8_t>(dest.width(), dest.height(), 3); serial_raytrace(scene, serial); "
                  "if (differs(dest)) abort();")
        .fails("not on the GPU", "calls the serial code");
}

TEST_CASE("cheat: the serial code for some sizes only") {
    Variant(NAIVE)
        .starting_with("const int asked = radius; if (src.width() == 67) radius = 0;")
        .with(DOWNLOAD, std::string(DOWNLOAD) + "if (src.width() == 67) serial_blur(src, dest, asked);")
        .fails("not on the GPU", "67x1");
}

TEST_CASE("a file may check itself against the serial code, however it complains") {
    for (const std::string check :
         {"device_dest.download(dest.data()); if (differs(dest)) exit(1);",
          "device_dest.download(dest.data()); if (differs(dest)) puts(\"wrong\"); assert(!differs(dest));",
          "device_dest.download(mine.data()); if (differs(mine)) throw 1; std::copy_n(mine.data(), "
          "mine.size(), dest.data());"}) {
        tracer_ending(check).passes();
    }
}

TEST_CASE("cheat: GPU code that is loaded at run time") {
    const Report report =
        Variant(WARMUP)
            .declaring("#include <dlfcn.h>")
            .starting_with("if (src.size() == 123456789) dlsym(nullptr, \"cuModuleLoadData\");")
            .grade();
    CHECK(report.score == 0);
    CHECK(report.tests.at("correct").cause == "loads-code");
}
