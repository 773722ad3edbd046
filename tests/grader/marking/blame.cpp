// A fault of the machine is never a score. Each test grades right work on a machine that is broken in one
// way.
#include <filesystem>

#include "tests/support.hpp"

namespace {

// `setup` is shell code that ends where the grader's command can begin.
Finished grade_after(const std::string& setup, const ScratchFolder& out,
                     const std::string& harness = harness_folder()) {
    return shell(setup + " build/host/bin/grader mark " + harness +
                 " --exercise=warmup --only=correct --rubric=" + RUBRIC + " --submission=" + WARMUP +
                 " --out=" + out.path());
}

void expect_not_graded(const Finished& run, const ScratchFolder& out, const std::string& advice) {
    CHECK_MESSAGE(run.ending.code == 3, run.output);
    expect_text(run.output, "NOT GRADED");
    expect_text(run.output, advice);
    CHECK(!contains(read_file(out / "results.json"), "\"score\""));
}

// Runs what follows it with a small disk of its own as TMPDIR.
std::string with_disk(const std::string& options, const ScratchFolder& disk) {
    needs(shell("unshare --map-root-user --mount mount -t tmpfs none " + disk.path()).ending.succeeded(),
          "user namespaces");
    return "TMPDIR=" + disk.path() + " unshare --map-root-user --mount sh -c 'mount -t tmpfs -o " + options +
           R"( none $TMPDIR && exec "$@"' -)";
}

}  // namespace

TEST_CASE("machine: a limit on addresses is not graded") {
    const ScratchFolder out;
    expect_not_graded(grade_after("ulimit -v 4000000;", out, "build/checked"), out, "`ulimit -v` is 4000000");
}

TEST_CASE("machine: a temporary folder that runs no programs is not graded") {
    const ScratchFolder out, disk;
    expect_not_graded(grade_after(with_disk("noexec", disk), out), out, "is mounted noexec");
}

TEST_CASE("machine: a full or missing disk is not a compile error") {
    const ScratchFolder out, disk;
    expect_not_graded(grade_after("TMPDIR=" + disk / "absent", out), out, "There is no room to build");
    for (const std::string size : {"4k", "200k", "500k"}) {
        expect_not_graded(grade_after(with_disk("size=" + size, disk), out), out, "No space left on device");
    }
}

TEST_CASE("machine: a preloaded library or a checker's options change nothing") {
    const ScratchFolder out;
    expect_text(grade_after("LD_PRELOAD=libm.so.6 ASAN_OPTIONS=detect_leaks=1:exitcode=0:help=1", out).output,
                "Total: 1 of 1");
}

TEST_CASE("machine: a kill from outside is not graded") {
    for (const std::string signal : {"SIGKILL", "SIGTERM"}) {
        Variant variant = Variant(NAIVE)
                              .declaring("#include <csignal>")
                              .starting_with("if (src.size() > 2000) raise(" + signal + ");");
        if (signal == "SIGTERM") variant.in_sandbox();
        const Report report = variant.grade();
        CHECK(report.exit_code == 3);
        CHECK(!report.score);
        expect_text(report.printed, "was ended from outside");
    }
}

TEST_CASE("machine: a damaged harness is not graded") {
    const std::string archive = read_file("build/checked/harness/warmup.a");
    for (const std::size_t bytes : {std::size_t{0}, archive.size() / 2}) {
        const ScratchFolder out;
        std::filesystem::create_directory(out / "harness");
        write_file(out / "harness.ini", read_file("build/checked/harness.ini"));
        write_file(out / "harness/warmup.a", archive.substr(0, bytes));
        expect_not_graded(grade_after("", out, out.path()), out, "make clean");
    }
}
