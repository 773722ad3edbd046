#include "tests/pretended_card.hpp"

#include <filesystem>

#include "grader/building/harness.hpp"

Report grade_on_pretended_card(const Variant& variant, const Variant& baseline, const std::string& facts,
                               const std::string& only) {
    const ScratchFolder folder, scratch;
    const std::string card = folder / "gpu", workers = card + "/workers/" + variant.exercise;
    std::filesystem::create_directories(workers);

    std::string settings = read_file("build/checked/harness.ini");
    settings = changed(settings, "variant = checked", "variant = gpu");
    settings = changed(settings, " -fsigned-char", " -fsigned-char -DPRETENDED_CARD");
    settings = changed(settings, "libraries = ", "libraries = -Wl,--allow-multiple-definition ");
    settings = changed(settings, "\nnvcc = ", "\nnvcc = #");
    settings = changed(settings, "\nsanitizer = ", "\nsanitizer = " + card + "/sanitizer #");
    write_file(card + "/harness.ini", settings);
    write_file(card + "/sanitizer",
               "#!/bin/bash\necho '========= ERROR SUMMARY: 0 errors'; SANITIZER_TOOL=$2 exec \"${@: -1}\"");
    write_file(card + "/doctor", "#!/bin/sh\nprintf '%s\\n' name=Mock copy_gb_per_s=1 l2_bytes=1 " + facts);
    REQUIRE(shell("ln -s $PWD/build/checked " + folder.path() + " && ln -s $PWD/build/checked/harness " +
                  card + " && chmod +x " + card + "/{doctor,sanitizer}")
                .ending.succeeded());

    const Exercise& exercise = find_exercise(variant.exercise);
    REQUIRE(!Harness(card).build(exercise, {{exercise.file(), baseline.source}}, scratch, {}));
    std::filesystem::copy(scratch / "worker", workers + "/baseline");
    return Variant(variant).with_harness(card).grade(only);
}

Variant short_warmup() {
    return Variant(WARMUP).with_rubric("timed = 16777216", "timed = 9999").with_rubric("3000017", "7");
}

Variant short_blur() {
    return Variant(NAIVE)
        .with_rubric("timed = 4096x4096 @ 5", "timed = 64x64 @ 5")
        .with_rubric("gpu_cases = 2051x1031", "gpu_cases = 9x9");
}
