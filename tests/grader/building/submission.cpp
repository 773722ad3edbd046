// What counts as a student's files.
#include <filesystem>

#include "tests/support.hpp"

TEST_CASE("submission: own headers are graded and the lab's cannot be replaced") {
    const ScratchFolder folder;
    std::filesystem::create_directories(folder / "starter/blur/lib");
    write_file(folder / "starter/blur/cuda_blur.cu", "#include <lab.hpp>\n#include \"lib/all.h\"\n");
    write_file(folder / "starter/blur/lib/all.h", "#include \"kernel.cuh\"\n");
    write_file(folder / "starter/blur/lib/kernel.cuh", read_file(NAIVE));
    for (const std::string name : {"blur.hpp", "lab.hpp"}) {
        write_file(folder / ("starter/blur/" + name), "#error");
    }
    const auto grade = [&](const std::string& path) {
        return run_grader({"--submission=" + folder / path, "--exercise=blur", "--only=correct"}, folder);
    };
    REQUIRE(shell("cd " + folder.path() + " && tar -czf 'submission.tar (1).gz' starter").ending.succeeded());
    CHECK(grade("submission.tar (1).gz").score == 6);

    write_file(folder / "starter/blur/lib/kernel.cuh",
               changed(read_file(NAIVE), "if (x >= width || y >= height) return;", ""));
    expect_text(grade("starter/blur/cuda_blur.cu").printed, "Hint: kernel.cuh:");
}

TEST_CASE("submission: a damaged archive is refused and not scored") {
    const ScratchFolder folder;
    REQUIRE(shell(std::string("tar -cz ") + NAIVE + " | head -c 300 >" + folder / "cut.tar.gz")
                .ending.succeeded());
    const Report report = run_grader({"--submission=" + folder / "cut.tar.gz"}, folder);
    CHECK(report.exit_code == 2);
    CHECK(!report.score);
    expect_text(report.printed, "cut.tar.gz cannot be unpacked");
}
