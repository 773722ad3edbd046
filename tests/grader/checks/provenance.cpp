// Results that no kernel computed must never earn the points.
#include "tests/support.hpp"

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

TEST_CASE("cheat: the timed size computed on the CPU") {
    needs(on_gpu(), "a GPU");
    Variant(NAIVE)
        .with_rubric("host_ms = 100000", "host_ms = 300")
        .with_rubric("timed = 4096x4096 @ 5", "timed = 3000x3000 @ 5")
        .with(LAUNCH,
              std::string("if (src.size() > 5000000) { serial_blur(src, dest, radius); ") +
                  "CUCH(cudaMemcpy(device_src, dest.data(), bytes, cudaMemcpyHostToDevice)); radius = 0; }" +
                  LAUNCH)
        .fails("not on the GPU", "while the GPU stood idle");
}
