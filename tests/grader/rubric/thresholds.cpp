// Where a threshold lies, given the solutions' speeds.
#include "grader/rubric/thresholds.hpp"

#include <cmath>

#include "tests/support.hpp"

namespace {

// Each exercise's stages against its baseline, as measured on an H200.
const std::map<std::string, std::vector<StageRatio>> ON_H200 = {
    {"blur",
     {{"naive", 1},
      {"timed", 1},
      {"tiled", 3.44},
      {"coalesced", 17.4},
      {"overlapped", 13.2},
      {"tuned", 42.2}}},
    {"average", {{"naive", 1}, {"tiled", 6.06}, {"tuned", 147}}},
    {"sobel", {{"coalesced", 59.2}, {"precision", 78.1}, {"shared", 132}, {"tuned", 576}}},
    {"equalise", {{"atomic", 0.0047}, {"private", 0.089}, {"wide", 0.8}, {"tuned", 1}}},
    {"matmul",
     {{"naive", 0.0102},
      {"coalesced", 0.118},
      {"tiled", 0.18},
      {"registers", 0.551},
      {"wide", 0.805},
      {"tuned", 1}}},
    {"raytracer", {{"primary", 0}, {"shaded", 0}, {"bounces", 1}, {"tuned", 41.9}}}};

double choose(const Level& level, const std::vector<StageRatio>& stages, const std::string& stage = "tiled") {
    return choose_threshold(level, stage, stages).value;
}

}  // namespace

TEST_CASE("thresholds: on an H200 the rubric's own figures hold") {
    const Rubric rubric = read_rubric("grader/rubric.ini");
    for (const auto& [name, stages] : ON_H200) {
        for (const Criterion& criterion : rubric.of(name).criteria) {
            const Level* level = criterion.check->level();
            if (level == nullptr || !(level->workload == rubric.of(name).timed)) continue;
            CHECK_MESSAGE(choose(*level, stages, criterion.stage) == level->threshold, criterion.id);
        }
    }
}

TEST_CASE("thresholds: a share follows its stage") {
    const std::vector<StageRatio> on_40_sms = {
        {"coalesced", 18.1}, {"precision", 23.9}, {"shared", 40.9}, {"tuned", 192}};
    CHECK(choose({{}, 69, false, 77.8}, on_40_sms, "precision") == 21.2);
    CHECK(choose({{}, 92, false, 132}, on_40_sms, "shared") == 28.5);
    CHECK(choose({{}, 2, false, 4}, {{"naive", 1}, {"tiled", 40}}) == 20);
}

TEST_CASE("thresholds: a plain one keeps its meaning up to what its solution delivers") {
    const std::vector<StageRatio> stages = {{"naive", 3}, {"tiled", 11}, {"tuned", 22}};
    CHECK(choose({{}, 2.345}, stages) == 2.345);
    CHECK(choose({{}, 69}, stages) == 10);
    CHECK(choose({{}, 69}, stages, "") == 20);
    CHECK(choose({{}, 69}, {}) == 69);
    CHECK(choose_threshold({{}, 2}, "tiled", stages, /*may_rise=*/true).value > 3);
}

TEST_CASE("thresholds: on random GPUs each stage earns its own levels, and others only in a tie") {
    Random random(24);
    const Rubric rubric = read_rubric("grader/rubric.ini");
    for (int gpu = 0; gpu < 300; ++gpu) {
        for (auto [name, stages] : ON_H200) {
            for (StageRatio& stage : stages) stage.ratio *= std::exp(random.real(-1, 1));
            for (const Criterion& criterion : rubric.of(name).criteria) {
                const Level* level = criterion.check->level();
                if (level == nullptr) continue;
                const Threshold threshold = choose_threshold(*level, criterion.stage, stages);
                bool is_reached = false;
                for (const StageRatio& stage : stages) {
                    is_reached |= stage.name == criterion.stage;
                    if (is_reached) CHECK(stage.ratio > 1.04 * threshold.value);
                    if (stage.name == threshold.tied_stage) CHECK(stage.ratio > 1.04 * threshold.value);
                    if (!is_reached && threshold.tied_stage.empty() && level->stage_ratio > 0) {
                        CHECK(stage.ratio * 1.04 < threshold.value);
                    }
                }
            }
        }
    }
}
