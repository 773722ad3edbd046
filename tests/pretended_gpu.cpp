#include "tests/pretended_gpu.hpp"

#include <filesystem>

#include "grader/building/harness.hpp"

PretendedGpu::PretendedGpu(const Variant& baseline, const std::string& facts) {
    const std::string gpu = folder / "gpu";
    std::filesystem::create_directories(gpu + "/workers/" + baseline.exercise);

    std::string settings = read_file("build/checked/harness.ini");
    settings = changed(settings, " -fsigned-char", " -fsigned-char -DPRETENDED_GPU");
    settings = changed(settings, "libraries = ", "libraries = -Wl,--allow-multiple-definition ");
    write_file(gpu + "/harness.ini", settings);
    set("variant", "gpu");
    set("nvcc", "");
    set("sanitizer", gpu + "/sanitizer");
    write_file(gpu + "/sanitizer",
               "#!/bin/bash\necho '========= ERROR SUMMARY: 0 errors'; SANITIZER_TOOL=$2 exec \"${@: -1}\"");
    write_file(gpu + "/doctor",
               "#!/bin/sh\nprintf '%s\\n' name=Mock bus_id=none copy_gb_per_s=1 l2_bytes=1 " + facts);
    REQUIRE(shell("ln -s $PWD/build/checked " + folder.path() + " && ln -s $PWD/build/checked/harness " +
                  gpu + " && chmod +x " + gpu + "/{doctor,sanitizer}")
                .ending.succeeded());
    add_worker(baseline, "baseline");
}

void PretendedGpu::set(const std::string& key, const std::string& value) const {
    const std::string path = folder / "gpu/harness.ini";
    write_file(path, changed("\n" + read_file(path), "\n" + key + " =", "\n" + key + " = " + value + " #"));
}

void PretendedGpu::add_worker(const Variant& variant, const std::string& name) const {
    const ScratchFolder scratch;
    const Harness harness(folder / "gpu");
    const Exercise& exercise = find_exercise(variant.exercise);
    REQUIRE(!harness.build(exercise, {{exercise.file(), variant.source}}, scratch, {}));
    std::filesystem::copy(scratch / "worker", harness.worker(exercise, name));
}

Report PretendedGpu::grade(const Variant& variant, const std::string& only) const {
    return Variant(variant).with_harness(folder / "gpu").grade(only);
}

Variant short_warmup() {
    return Variant(WARMUP).with_rubric("timed = 16777216", "timed = 9999").with_rubric("3000017", "7");
}

Variant short_blur() {
    return Variant(NAIVE)
        .with_rubric("timed = 4096x4096 @ 5", "timed = 64x64 @ 5")
        .with_rubric("gpu_cases = 2051x1031", "gpu_cases = 9x9");
}
