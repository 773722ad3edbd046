// The emulator and racecheck share the search for races, and leave no case out.
#include "tests/pretended_gpu.hpp"

namespace {

// A blur in which the pretended GPU's racecheck, and nothing else, finds a race when `condition` holds.
bool racecheck_sees(const std::string& condition, const std::string& also_in_file) {
    const Variant variant =
        short_blur()
            .declaring("#include <cstdlib>")
            .starting_with(
                "const char* tool = getenv(\"SANITIZER_TOOL\");"
                "if (tool && std::string(tool) == \"racecheck\" && " +
                condition + ") puts(\"========= Error: Race reported between Write access at it\");\n" +
                also_in_file + "\n");
    Report report = grade_on_pretended_gpu(variant, short_blur());
    REQUIRE_MESSAGE(report.exit_code == 0, report.printed);
    return report.tests["correct"].mistakes == Lines{"race"};
}

constexpr const char* WHOLE = "radius == 32 && src.width() == 37 && src.height() == 35";

}  // namespace

TEST_CASE("cross-check: racecheck gets a costly case on a few pixels") {
    CHECK(racecheck_sees("radius == 32 && src.size() < 30", ""));
    CHECK_FALSE(racecheck_sees(WHOLE, ""));
}

TEST_CASE("cross-check: racecheck gets the whole case where the emulator may miss a race") {
    for (const char* cause :
         {"// __CUDA_ARCH__", "// __shfl_sync", "#ifndef PRETENDED_GPU\nif (radius == 32) return;\n#endif"}) {
        CHECK_MESSAGE(racecheck_sees(WHOLE, cause), cause);
    }
}

TEST_CASE("race: only in a full block at the largest radius") {
    const Variant variant = Variant(TILED).with("    const int x = left",
                                                "if (radius == 32 && width == 37 && threadIdx.x == 31 && "
                                                "threadIdx.y == 15) tile[rows * columns - 1] += 1e-6f;"
                                                "if (radius == 32 && width == 37 && threadIdx.x == 0 && "
                                                "threadIdx.y == 0) tile[rows * columns - 1] += 1e-6f;"
                                                "    const int x = left");
    variant.fails("race", "a race on shared memory");
    if (on_gpu()) Variant(variant).declaring("// __CUDA_ARCH__").fails("race", "a race on shared memory");
}
