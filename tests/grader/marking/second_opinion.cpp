// A compiler that builds right code wrongly. A wrapper round nvcc plays it, so that no real fault is relied
// on.
#include "tests/support.hpp"

namespace {

// Grades `variant` with a compiler that defines OPTIMISED unless it is told not to optimise.
Report grade_with_faulty_compiler(const Variant& variant) {
    needs(on_gpu(), "a GPU");
    const ScratchFolder folder;
    write_file(folder / "nvcc", R"([[ $* == *-Xptxas=-O0* ]] && exec "$@"; exec "$@" -DOPTIMISED)");
    REQUIRE(shell("mkdir " + folder / "gpu" + " && ln -s $PWD/build/checked " + folder.path() +
                  " && ln -s $PWD/build/gpu/{harness,workers,doctor} " + folder / "gpu")
                .ending.succeeded());
    write_file(folder / "gpu/harness.ini",
               changed(changed(read_file("build/gpu/harness.ini"), "stages = ", "stages = #"),
                       "compile = ", "compile = bash " + folder / "nvcc "));
    // Other tests share the GPU, so no solution is timed, and the level must be out of reach however the
    // times fall.
    return Variant(variant)
        .with_rubric("threshold = 6\n", "threshold = 1000\n")
        .with_harness(folder / "gpu")
        .grade("correct checked coalesced");
}

}  // namespace

TEST_CASE("second opinion: right code that the compiler spoils keeps its points" * TAKES_LONG) {
    Report report = grade_with_faulty_compiler(
        Variant(NAIVE).with(STORE, std::string("\n#ifdef OPTIMISED\nsum *= x != 5;\n#endif\n") + STORE));
    CHECK_MESSAGE((report.earned() == Lines{"checked", "correct"}), report.printed);
    CHECK(report.tests["coalesced"].verdict == "not run");
    expect_text(report.printed, "Warning: the compiler is suspect");
    expect_text(report.printed, "Flagged for the instructor: blur/correct: the compiler is suspect");
}

TEST_CASE("second opinion: the compiler is not suspect where the emulator finds a fault too" * TAKES_LONG) {
    const Report report = grade_with_faulty_compiler(Variant(NAIVE).with(
        STORE,
        std::string("\n#if defined(OPTIMISED) || defined(CUDA_EMULATOR)\nsum *= x != 5;\n#endif\n") + STORE));
    CHECK_MESSAGE(report.score == 0, report.printed);
    CHECK(!contains(report.printed, "suspect"));
}
