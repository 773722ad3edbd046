// The grader's arguments, and what it leaves behind.
#include <filesystem>

#include "tests/support.hpp"

TEST_CASE("grader: a seed repeats a run and the replay line repeats a failure") {
    const ScratchFolder folder;
    const std::string file = folder / "my blur.cu";
    write_file(file, Variant(NAIVE).with("CENTRE_WEIGHT", "4.0f").source);
    const Lines arguments = {"--submission=" + file, "--only=correct"};
    const Report first = run_grader(arguments, folder);
    CHECK(run_grader(arguments, folder).printed == first.printed);
    CHECK(std::filesystem::exists(folder / "previous-results.json"));
    CHECK(std::filesystem::exists(folder / "blur-correct.png"));
    expect_text(read_file(folder / "junit.xml"), "grade/blur/correct");

    const std::string line = split_lines(first.printed.substr(first.printed.find("make replay")))[0];
    const Finished replay = shell(line + " OUT=" + folder.path());
    CHECK(replay.ending.succeeded());
    expect_text(replay.output,
                split_lines(first.printed.substr(first.printed.find("The first wrong cell")))[0]);
}

TEST_CASE("grader: an optional exercise counts only where it is named or handed in") {
    const ScratchFolder folder, work;
    const auto printed = [&](const std::string& exercises) {
        return run_grader({"--submission=" + work.path(), "--exercise=" + exercises}, folder).printed;
    };
    const std::string without = printed("");
    expect_text(without, "blur: 0 of");
    expect_text(without, "Where there is no cuda_equalise.cu or cuda_matmul.cu");
    CHECK(!contains(without, "matmul: 0 of"));
    expect_text(printed("matmul"), "matmul: 0 of 4");
    write_file(work / "cuda_matmul.cu", "#error unfinished");
    expect_text(printed(""), "matmul: 0 of 4");
}

TEST_CASE("grader: wrong arguments are named") {
    const ScratchFolder folder;
    for (const auto& [argument, cause] : {std::pair{"--exercise=blurr", "there is no exercise 'blurr'"},
                                          {"--seed=abc", "SEED must be"},
                                          {"--submission=nowhere", "does not exist"},
                                          {"--only=fast", "no criterion 'fast'"},
                                          {"--case=1", "is not a case"}}) {
        const Report report = run_grader({"--exercise=blur", argument}, folder);
        CHECK(report.exit_code == 2);
        expect_text(report.printed, cause);
    }
}
