// Thresholds that stand in files.
#include <algorithm>
#include <filesystem>

#include "grader/marking/levels.hpp"
#include "tests/support.hpp"

namespace {

const Criterion& criterion_of(const Rubric& rubric, const std::string& exercise, const std::string& name) {
    const std::vector<Criterion>& criteria = rubric.of(exercise).criteria;
    return *std::find_if(criteria.begin(), criteria.end(),
                         [&](const Criterion& one) { return one.name == name; });
}

struct Site {
    ScratchFolder folder;
    Rubric rubric = read_rubric("grader/rubric.ini");

    void write(const std::string& name, const std::string& text) const {
        std::filesystem::create_directories(folder / "handed-out");
        write_file(folder / name, text);
    }
    Calibrations files(const std::string& gpu, int sms = 80) const {
        return {{gpu, sms}, "V100", folder.path()};
    }

    // Where the tiled stage is `ratio` times as fast as the naive one.
    double tiled_on(const Calibrations& files, double ratio = 3.44) const {
        return threshold_from({1, {{"naive", 1}, {"tiled", ratio}}}, files, find_exercise("blur"),
                              criterion_of(rubric, "blur", "tiled"));
    }
};

const std::string TILED_KEY = "blur/tiled 4096x4096@5:noise 1.8";

}  // namespace

TEST_CASE("calibration: it holds for its own workload, SMs and solution only") {
    const Site site;
    site.write("l40.ini", TILED_KEY + " = 2.25\n");
    site.write("a100.ini", "sms = 108\n" + TILED_KEY + " = 2.25\n");
    site.write("t4.ini", "blur/tiled 4096x4096@6:noise 1.8 = 2.25\n");
    CHECK(site.tiled_on(site.files("L40")) == 2.25);
    CHECK(site.tiled_on(site.files("L40"), 2.2) == 2);
    CHECK(site.tiled_on(site.files("A100", 108)) == 2.25);
    for (const char* other : {"A100", "T4", "L40S"}) CHECK(site.tiled_on(site.files(other, 14)) == 1.8);
}

TEST_CASE("calibration: a rubric and a file of format 1 still hold") {
    Site site;
    site.rubric = read_rubric("tests/data/released/rubric.ini");
    site.write(
        "card.ini",
        TILED_KEY +
            " = 2.5\nsobel/shared 4096x4096@0:noise 92 = 99\nraytracer/tuned 1280x960@0:crowd 3 = 6\n");
    const auto level = [&](const std::string& exercise, const std::string& name) {
        return level_in_pack(site.files("card"), find_exercise(exercise),
                             criterion_of(site.rubric, exercise, name), false);
    };
    CHECK(site.tiled_on(site.files("card")) == 2.5);
    CHECK((level("sobel", "shared").threshold == 99 && !level("sobel", "shared").is_provisional));
    CHECK(level("raytracer", "tuned").threshold == 6);
    CHECK(level("sobel", "tuned").is_provisional);
}

TEST_CASE("calibration: no GPU of the site's name is asked for more than a pack has stated") {
    const Site site;
    site.write("tesla-v100-pcie-16gb.ini", TILED_KEY + " = 2.5\n");
    site.write("handed-out/tesla-v100-sxm2-32gb-80-sms.ini", TILED_KEY + " = 2.25\n");
    site.write("handed-out/l40-80-sms.ini", TILED_KEY + " = 1.25\n");
    for (const char* gpu : {"Tesla V100-PCIE-16GB", "Tesla V100-SXM2-32GB", "Tesla V100-SXM2-16GB"}) {
        CHECK(site.tiled_on(site.files(gpu), 34.4) == 2.25);
    }
    CHECK(site.tiled_on(site.files("L40"), 34.4) == 1.25);
    CHECK(site.tiled_on(site.files("L40S"), 34.4) == 18);
}

TEST_CASE("calibration: a pack scores only the GPUs that it has times for") {
    const Site site;
    site.write(
        "handed-out/tesla-v100-pcie-16gb-80-sms.ini",
        "matmul/tiled 4096x4096x4096@0:noise 0.145 = 0.3\nbaseline matmul 4096x4096x4096@0:noise ms = 11\n");
    const auto level = [&](const std::string& gpu, int sms) {
        return level_in_pack(site.files(gpu, sms), find_exercise("matmul"),
                             criterion_of(site.rubric, "matmul", "tiled"), true);
    };
    const LevelHere own = level("Tesla V100-PCIE-16GB", 80);
    CHECK((!own.is_provisional && own.threshold == 0.3 && own.baseline_ms == 11));
    CHECK(level("Tesla V100-PCIE-16GB", 40).is_provisional);
    CHECK(level("Tesla V100-SXM2-32GB", 80).is_provisional);
}
