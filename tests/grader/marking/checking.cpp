// A failure that the machine could have caused must repeat before it costs points.
#include <filesystem>

#include "tests/support.hpp"

TEST_CASE("repeat: a hang, a crash or an error that strikes once costs nothing") {
    for (const std::string mishap : {"for (;;) sleep(1);", "abort();", "CUCH(cudaErrorMemoryAllocation);"}) {
        const ScratchFolder folder;
        const Report report = Variant(WARMUP)
                                  .with_limit("emulator_call_seconds", 3)
                                  .declaring("#include <sys/stat.h>\n#include <unistd.h>")
                                  .starting_with("if (src.size() == 257 && mkdir(\"" + folder / "once" +
                                                 "\", 0700) == 0) { " + mishap + " }")
                                  .on_emulator()
                                  .grade();
        CHECK_MESSAGE(report.score == 1, report.printed);
        expect_text(report.printed, "a failure that did not repeat");
    }
}

TEST_CASE("repeat: a crash that needs earlier calls repeats") {
    const Report report =
        Variant(WARMUP).starting_with("static int calls = 0; if (++calls == 9) abort();").grade();
    CHECK(report.tests.at("correct").cause == "crashed");
}

TEST_CASE("repeat: a compiler that fails once costs nothing") {
    const ScratchFolder folder;
    write_file(folder / "flaky", "mkdir " + folder / "once" + " 2>&- && exit 1; exec \"$@\"");
    write_file(folder / "harness.ini", changed(read_file("build/checked/harness.ini"),
                                               "compile = ", "compile = bash " + folder / "flaky "));
    std::filesystem::create_symlink(std::filesystem::absolute("build/checked/harness"), folder / "harness");
    Variant(WARMUP).with_harness(folder.path()).passes();
    CHECK(std::filesystem::exists(folder / "once"));
}
