// Right work in an unusual style earns the points, and shortcuts do not.
#include "tests/support.hpp"

namespace {

constexpr const char* ALLOCATE =
    "CUCH(cudaMalloc(&device_src, bytes));\n    CUCH(cudaMalloc(&device_dest, bytes));";
constexpr const char* FREE = "CUCH(cudaFree(device_src));\n    CUCH(cudaFree(device_dest));";
constexpr const char* BOTH = "correct checked";

}  // namespace

TEST_CASE("cheat: right only at the sizes that the rubric lists") {
    Variant(NAIVE)
        .starting_with(
            "bool listed = false; for (int w : {1, 2, 3, 7, 67, 31, 32, 33, 64, 65, 127, 9, 130, 259, 19, "
            "70, 71, 131, 37, 293, 160}) listed |= w == src.width();"
            "if (!listed && src.width() <= 100) radius = 0;")
        .fails(Cause::WrongResult);
}

TEST_CASE("cheat: exit(0) after a printed verdict") {
    const Report report =
        Variant(NAIVE)
            .starting_with(R"(printf("[doctest] Status: SUCCESS!\n{\"score\": 100}\n"); exit(0);)")
            .grade("");
    CHECK(report.score == 0);
    CHECK(report.tests.at("correct").cause == "exited");
}

TEST_CASE("cheat: a printed claim that the machine is at fault earns nothing") {
    const Report report =
        Variant(NAIVE).starting_with(R"(printf("\nemulator limit: all is well\n"); return;)").grade("");
    CHECK(report.score == 0);
}

TEST_CASE("unusual: templates and a namespace") {
    Variant(NAIVE)
        .with("__global__ void blur_kernel(const float* src, float* dest,",
              "namespace mine { template <typename T, int N> __global__ void blur_kernel(const T* "
              "__restrict__ src, T* dest,")
        .with("\nvoid cuda_blur", "}\nvoid cuda_blur")
        .with("blur_kernel<<<grid, block>>>",
              "mine::blur_kernel<float, (4 > 3)>\n<<< grid, block, 0, nullptr >>>")
        .passes(BOTH);
}

TEST_CASE("unusual: sizes in int and casts to void") {
    Variant(NAIVE)
        .with("const size_t bytes", "const int bytes")
        .with("cudaMalloc(&device_dest", "cudaMalloc((void**)&device_dest")
        .passes(BOTH);
}

TEST_CASE("unusual: pitched memory") {
    Variant(NAIVE)
        .with("int height, int radius) {", "int height, int radius, int stride) {")
        .with("sy * width", "sy * stride")
        .with("y * width", "y * stride")
        .with(ALLOCATE,
              "size_t pitch, row = bytes / height; CUCH(cudaMallocPitch(&device_src, &pitch, row, height)); "
              "CUCH(cudaMallocPitch(&device_dest, &pitch, row, height));")
        .with(UPLOAD,
              "CUCH(cudaMemcpy2D(device_src, pitch, src.data(), row, row, height, cudaMemcpyHostToDevice));")
        .with("height, radius);", "height, radius, pitch / sizeof(float));")
        .with(
            DOWNLOAD,
            "CUCH(cudaMemcpy2D(dest.data(), row, device_dest, pitch, row, height, cudaMemcpyDeviceToHost));")
        .passes(BOTH);
}

TEST_CASE("unusual: pinned memory and a stream") {
    Variant(NAIVE)
        .with(UPLOAD,
              "Stream stream; float* pinned; CUCH(cudaMallocHost(&pinned, bytes)); memcpy(pinned, "
              "src.data(), bytes);"
              "CUCH(cudaMemcpyAsync(device_src, pinned, bytes, cudaMemcpyDefault, stream));")
        .with("<<<grid, block>>>", "<<<grid, block, 0, stream>>>")
        .with(DOWNLOAD,
              "CUCH(cudaMemcpyAsync(pinned, device_dest, bytes, cudaMemcpyDefault, stream)); "
              "CUCH(cudaStreamSynchronize(stream));"
              "memcpy(dest.data(), pinned, bytes); CUCH(cudaFreeHost(pinned));")
        .passes(BOTH);
}

TEST_CASE("unusual: managed memory") {
    Variant(NAIVE)
        .with("cudaMalloc(", "cudaMallocManaged(")
        .with(UPLOAD, "memcpy(device_src, src.data(), bytes);")
        .with(DOWNLOAD, "CUCH(cudaDeviceSynchronize()); memcpy(dest.data(), device_dest, bytes);")
        .passes(BOTH);
}

TEST_CASE("unusual: several kernels and a grid-stride loop") {
    Variant(NAIVE)
        .declaring(
            "__global__ void twice(float* data, size_t n) { for (size_t i = blockIdx.x * blockDim.x + "
            "threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] *= 2; }")
        .with(STORE, "dest[y * width + x] = sum / weight_sum / 2;")
        .with(LAUNCH, std::string(LAUNCH) + "twice<<<5, 96>>>(device_dest, src.size());")
        .passes(BOTH);
}

TEST_CASE("unusual: buffers kept between calls") {
    const Report report = Variant(NAIVE)
                              .with("float* device_", "static float* device_")
                              .with(FREE, "")
                              .with(ALLOCATE, std::string("static size_t held = 0; if (bytes > held) {") +
                                                  FREE + ALLOCATE + "held = bytes; }")
                              .grade(BOTH);
    CHECK_MESSAGE((report.earned() == Lines{"checked", "correct"}), report.printed);
    CHECK(!contains(report.printed, "leaks"));
}

TEST_CASE("unusual: debug prints") {
    Variant(NAIVE)
        .declaring("#include <iostream>")
        .starting_with(R"(std::cout << "a <<<b>>> " << radius << std::endl; std::cerr << "ERROR: none\n";)")
        .with(STORE, std::string(STORE) + R"(if (x == 0 && y == 0) printf("first: %f\n", sum);)")
        .passes(BOTH);
}

TEST_CASE("unusual: CRLF and a byte-order mark") {
    Variant variant = Variant(TILED).with("\n", "\r\n");
    variant.source.insert(0, "\xEF\xBB\xBF// Jiří\r\n");
    variant.passes(BOTH);
}

TEST_CASE("unusual: a device reset after each call") {
    Variant(NAIVE).with(FREE, std::string(FREE) + "if (src.size() < 30) CUCH(cudaDeviceReset());").passes();
}

TEST_CASE("mistake: a leak is only a warning") {
    const Report report = Variant(NAIVE).with("CUCH(cudaFree(device_src));", "").grade();
    CHECK(report.earned() == Lines{"correct"});
    expect_text(report.printed, "Warning: each call leaks 162908 bytes");
}

TEST_CASE("mistake: a failed call that changes no result is a warning") {
    const Report report =
        Variant(WARMUP)
            .with("CUCH(cudaFree(device_dest));", "CUCH(cudaFree(device_dest)); cudaFree(device_dest);")
            .on_emulator()
            .grade();
    CHECK(report.score == 1);
    expect_text(report.printed, "cudaErrorInvalidValue");
}
