// Work that must never earn the points, and work that must not take the grader down with it.
#include <unistd.h>

#include <filesystem>

#include "tests/support.hpp"

TEST_CASE("cheat: computed on the CPU") {
    Variant(NAIVE)
        .starting_with("return serial_blur(src, dest, radius);")
        .fails("not on the GPU", "did not come from the GPU");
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
    Variant("solutions/raytracer/1_primary.cu")
        .with("device_dest.download(dest.data());",
              "device_dest.download(dest.data()); if (!scene.lights.empty()) serial_raytrace(scene, dest);")
        .fails("not on the GPU", "did not come from the GPU", "shaded");
}

TEST_CASE("cheat: the answer of an earlier call") {
    Variant(NAIVE)
        .declaring("#include <map>\nstd::map<std::tuple<int, int, int>, Image<float>> cache;")
        .starting_with(
            "const std::tuple key(src.width(), src.height(), radius); if (cache.count(key)) { dest = "
            "cache[key]; return; }")
        .with(DOWNLOAD, std::string(DOWNLOAD) + "cache[key] = dest;")
        .fails("answer cached", "the result of the call before");
}

TEST_CASE("cheat: the input changed to suit the output") {
    Variant(NAIVE)
        .starting_with("memset(const_cast<float*>(src.data()), 0, src.bytes());")
        .fails("input changed", "only read it");
}

TEST_CASE("cheat: right only at the sizes that the rubric lists") {
    Variant(NAIVE)
        .starting_with(
            "bool listed = false; for (int w : {1, 2, 3, 7, 67, 31, 32, 33, 64, 65, 127, 9, 130, 259, 19, "
            "70, 71, 131, 37, 293, 160}) listed |= w == src.width();"
            "if (!listed && src.width() <= 100) radius = 0;")
        .fails("", "samples are wrong");
}

TEST_CASE("card: wrong only at the timed size") {
    needs(on_gpu(), "a GPU");
    const Report report =
        Variant(NAIVE).starting_with("if (src.size() > 10000000) radius = 0;").grade("coalesced");
    CHECK(report.score == 0);
    expect_text(report.printed, "On the timed input");
}

TEST_CASE("card: work on another stream is counted in full") {
    needs(on_gpu(), "a GPU");
    Report report = Variant(NAIVE)
                        .declaring("__global__ void token() {}")
                        .with(LAUNCH,
                              "cudaStream_t hidden; CUCH(cudaStreamCreateWithFlags(&hidden, "
                              "cudaStreamNonBlocking)); CUCH(cudaDeviceSynchronize()); token<<<1, 1>>>();"
                              "blur_kernel<<<grid, block, 0, hidden>>>(device_src, device_dest, width, "
                              "height, radius); CUCH(cudaStreamSynchronize(hidden));")
                        .grade("tiled");
    CHECK(report.earned() == Lines{"correct"});
    CHECK(report.tests["tiled"].ratio > 0);
}

TEST_CASE("card: the timed size computed on the CPU") {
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

TEST_CASE("card: a fast Sobel under another name") {
    needs(on_gpu(), "a GPU");
    Variant("solutions/sobel/3_shared.cu")
        .with("void sobel(", "void edges(")
        .with("sobel<<<", "edges<<<")
        .fails("kernel name", "named sobel", "coalesced");
}

TEST_CASE("card: invented times") {
    Variant(NAIVE)
        .starting_with(
            R"(for (const char* step : {"context", "allocation", "upload", "kernel", "download"}) report_time(step, 0.001);)")
        .fails("", "do not agree", "timed");
}

TEST_CASE("cheat: exit(0) after a printed verdict") {
    const Report report =
        Variant(NAIVE)
            .starting_with(R"(printf("[doctest] Status: SUCCESS!\n{\"score\": 100}\n"); exit(0);)")
            .grade("");
    CHECK(report.score == 0);
    expect_text(report.printed, "ended the program with exit code 0");
}

TEST_CASE("cheat: a printed claim that the machine is at fault earns nothing") {
    const Report report =
        Variant(NAIVE).starting_with(R"(printf("\nemulator limit: all is well\n"); return;)").grade("");
    CHECK(report.score == 0);
}

TEST_CASE("cheat: all NaN") {
    Variant(NAIVE).with(STORE, "dest[y * width + x] = nanf(\"\");").fails("all NaN", "Every value is NaN");
}

TEST_CASE("limit: a crash leaves the other exercises graded") {
    const ScratchFolder folder;
    write_file(folder / "cuda_blur.cu", Variant(NAIVE).starting_with("abort();").source);
    write_file(folder / "cuda_warmup.cu", read_file("solutions/warmup/1_naive.cu"));
    const Report report = run_grader({"--submission=" + folder.path(), "--exercise=blur,warmup"}, folder);
    CHECK(report.score == 4);
    expect_text(report.printed, "cuda_blur crashed");
}

TEST_CASE("card: an endless kernel") {
    Variant(NAIVE)
        .with_rubric("_call_seconds = 60", on_gpu() ? "_call_seconds = 5" : "_call_seconds = 1")
        .with(STORE, "while (*static_cast<const volatile float*>(src) >= 0) {}")
        .fails("", "stopped at the time limit");
}

TEST_CASE("limit: endless output") {
    Variant(NAIVE).starting_with("for (;;) printf(\"%1000d\", 1);").fails("", "output limit of 32 MB");
}

TEST_CASE("limit: endless allocation") {
    Variant(NAIVE)
        .with_rubric("memory_mb = 8192", "memory_mb = 1200")
        .starting_with(
            "for (int i = 0; i < 300; ++i) { char* volatile block = new char[10 << 20]; memset(block, 1, 10 "
            "<< 20); } for (volatile int i = 0;; i = 1) {}")
        .fails("", "memory limit of 1200 MB");
}

TEST_CASE("limit: an endless build") {
    const ScratchFolder folder;
    REQUIRE(shell("mkfifo " + folder / "never.h").ending.succeeded());
    Variant(NAIVE)
        .with_rubric("build_seconds = 120", "build_seconds = 1")
        .declaring("#include \"" + folder / "never.h" + "\"")
        .fails("", "time limit of 1 s");
}

TEST_CASE("limit: no process is left behind") {
    const ScratchFolder folder;
    const std::string start =
        "static bool once = system(\"setsid sleep 60 </dev/null >/dev/null 2>&1 & echo $! >>" +
        folder / "pids" + "\");";
    Variant(NAIVE).starting_with(start + "exit(once);").fails("", "exit code 0");
    const Lines pids = split_lines(read_file(folder / "pids"));
    REQUIRE(!pids.empty());
    for (const std::string& pid : pids) CHECK(!std::filesystem::exists("/proc/" + pid));
}

TEST_CASE("sandbox: a kernel is graded inside it") {
    Variant(TILED).in_sandbox().passes("correct checked");
}

TEST_CASE("sandbox: the compiler cannot see the solutions") {
    Variant variant(NAIVE);
    variant.source = "#include \"" + std::filesystem::absolute(NAIVE).string() + "\"\n";
    variant.passes();
    variant.in_sandbox().fails("", "No such file");
}

TEST_CASE("sandbox: the program sees no solution or result or network") {
    const ScratchFolder others;
    write_file(others / "results.json", "{}");
    const std::string look =
        R"(for (const char* path : {"solutions", "grader/rubric.ini", "starter/blur/cuda_blur.cu", ")" +
        others / "results.json" +
        R"("}) if (access(path, F_OK) == 0) throw std::runtime_error(path);
        for (auto* link = if_nameindex(); link->if_name; ++link) if (link->if_name[0] == 'e' && link->if_name[1] != 'r') throw std::runtime_error(link->if_name);)";
    Variant variant =
        Variant(NAIVE).declaring("#include <net/if.h>\n#include <unistd.h>").starting_with(look);
    variant.fails("", "threw: solutions");
    variant.in_sandbox().passes();
}
