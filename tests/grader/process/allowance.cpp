// Grading within what a job and a GPU allow.
#include "tests/pretended_gpu.hpp"

namespace {

// The emulator plays a GPU that admits one context, which the first cudaFree makes.
Report grade_on_exclusive_gpu(const std::string& facts) {
    const ScratchFolder folder;
    write_file(folder / "card", "");
    const Variant variant = short_warmup().declaring(
        "#include <fcntl.h>\n#include <sys/file.h>\n"
        "extern \"C\" cudaError_t cudaFree(void*) { static const int card = open(\"" +
        folder / "card" +
        "\", O_RDONLY);\n"
        "return flock(card, LOCK_EX | LOCK_NB) == 0 ? cudaSuccess : cudaErrorDevicesUnavailable; }");
    return grade_on_pretended_gpu(variant, variant, facts);
}

}  // namespace

TEST_CASE("machine: an exclusive GPU grades one context at a time") {
    const Report report = grade_on_exclusive_gpu("exclusive=1");
    CHECK_MESSAGE(report.score == 1, report.printed);
    expect_text(report.printed, "clean under memcheck, racecheck, initcheck, synccheck");
}

TEST_CASE("machine: a job of 1 GB holds one worker at a time") {
    setenv("SLURM_MEM_PER_NODE", "1024", 1);
    CHECK(grade_on_exclusive_gpu("exclusive=0").score == 1);
}

TEST_CASE("machine: a context that is refused is not graded") {
    needs(std::stod(split(shell("bash grader/scripts/allowance.sh").output).at(1)) > 2000, "2 GB of memory");
    const Report report = grade_on_exclusive_gpu("exclusive=0");
    CHECK(!report.score);
    expect_text(report.printed, "The GPU is taken by another job");
}

TEST_CASE("machine: the allowance is the least of Slurm's limits") {
    const auto allowance = [](const std::string& variables) {
        return shell("env -i PATH=$PATH " + variables + " bash grader/scripts/allowance.sh").output;
    };
    CHECK(allowance("SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_NODE=700") == "1 700\n");
    CHECK(allowance("SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_CPU=300") == "1 300\n");
    CHECK(allowance("SLURM_CPUS_ON_NODE=9999 SLURM_MEM_PER_NODE=0 OMP_NUM_THREADS=77") == allowance(""));
}
