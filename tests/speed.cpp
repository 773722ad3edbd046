// How measurements become marks and thresholds.
#include "grader/checks/checks.hpp"
#include "tests/support.hpp"
#include "tools/stages.hpp"
#include "tools/thresholds.hpp"

namespace {

Criterion level(double threshold, const std::string& stage = "tiled") {
    Criterion criterion;
    criterion.id = "blur/" + stage;
    criterion.stage = stage;
    criterion.threshold = threshold;
    return criterion;
}

}  // namespace

TEST_CASE("speed: a threshold lies between the stages or says that it cannot") {
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 4}, {"coalesced", 16}}, level(1.8)).value ==
          doctest::Approx(2));
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 16}, {"coalesced", 9}}, level(1.8)).value ==
          doctest::Approx(3));
    CHECK(choose_threshold({{"naive", 1}, {"tiled", 4}}, level(0.5, "naive")).value == 0.5);
    const Threshold blurred = choose_threshold({{"naive", 1}, {"tiled", 1.1}}, level(1.8));
    CHECK(blurred.value < 1);
    expect_text(blurred.remark, "CANNOT TELL tiled from naive");
}

TEST_CASE("speed: an impossible time or a slow whole call earns nothing") {
    Lines flags;
    const auto judge = [&](double ratio, double kernel_ms, double call_ms) {
        return judge_speed({ratio, 0.01, kernel_ms, /*floor_ms=*/0.1, call_ms, /*baseline_call_ms=*/20},
                           level(2), 3, flags);
    };
    CHECK(judge(2.0, 1, 20).status == Status::Passed);
    CHECK(judge(1.99, 1, 20).status == Status::Failed);
    expect_text(judge(9, 1, 900).summary, "no speed points");
    CHECK(flags.empty());
    CHECK(judge(50, 0.049, 20).status == Status::Failed);
    CHECK(flags.size() == 1);
}

TEST_CASE("speed: a noisy result near a threshold is measured again") {
    CHECK(is_too_close_to_call({2.05, 0.001, 1, 0.1, 20, 20}, 2));
    CHECK(is_too_close_to_call({2.5, 0.1, 1, 0.1, 20, 20}, 2));
    CHECK(!is_too_close_to_call({2.5, 0.01, 1, 0.1, 20, 20}, 2));
}

TEST_CASE("speed: kernel time is the union over all streams") {
    Reply reply;
    reply.activities = {{Kernel, 0, 3000000},
                        {Kernel, 1000000, 2000000},
                        {DeviceCopy, 2500000, 4000000},
                        {Upload, 4000000, 9000000},
                        {Fill, 9000000, 10000000}};
    CHECK(reply.kernel_ms() == doctest::Approx(5));
}

TEST_CASE("speed: device time counts copies and overlapping ones once") {
    Reply in_turn, overlapped;
    in_turn.activities = {{Upload, 0, 4000000}, {Kernel, 4000000, 5000000}, {Download, 6000000, 10000000}};
    overlapped.activities = {{Upload, 0, 4000000}, {Kernel, 1000000, 2000000}, {Download, 500000, 4500000}};
    CHECK(Times(in_turn).device_ms == doctest::Approx(9));
    CHECK(Times(overlapped).device_ms == doctest::Approx(4.5));
    CHECK(Times(overlapped).kernel_ms == doctest::Approx(1));
}

TEST_CASE("speed: overlap needs pinned memory and work at the same time") {
    const auto judge = [](const std::vector<std::vector<Activity>>& calls) {
        std::vector<Contest::Pair> pairs;
        Reply reply;
        for (const std::vector<Activity>& call : calls) {
            reply.activities = call;
            pairs.push_back({Times(reply), Times(reply)});
        }
        return judge_overlap(pairs, reply, level(0.25));
    };
    const Activity upload{Upload, 0, 4000000, 1000}, download{Download, 6000000, 9000000, 1000};
    const Activity after{Kernel, 4000000, 5000000}, beside{Kernel, 3700000, 4700000};
    Activity table{Upload, 0, 1, 50}, pageable_download = download;
    table.is_pageable = pageable_download.is_pageable = 1;

    CHECK(judge({{table, upload, beside, download}}).status == Status::Passed);
    CHECK(judge({{upload, beside, download}, {upload, after, download}}).status == Status::Passed);
    CHECK(judge({{upload, {Kernel, 3800000, 4800000}, download}}).status == Status::Failed);
    CHECK(judge({{upload, after, after, download}}).hints.at(0).tag == "no overlap");
    expect_text(judge({{upload, beside, pageable_download}}).summary, "download is not a copy with pinned");
}

TEST_CASE("card: bands overlap on several streams and not on one") {
    needs(on_gpu(), "a GPU");
    const Variant banded =
        Variant("solutions/blur/5_overlapped.cu").with_rubric("threshold = 6\n", "threshold = 1\n");
    banded.passes("overlapped");
    Variant(banded)
        .with("const Stream up, compute, down;", "const Stream up, &compute = up, &down = up;")
        .fails("no overlap", "wait for each other", "overlapped");
}

TEST_CASE("speed: a contest times each pair and stops at a wrong result") {
    const Rubric rubric = read_rubric("grader/rubric.ini");
    const Harness harness(backend_folder());
    const ExerciseRubric& tracer = rubric.of("raytracer");
    Worker baseline = stage_worker(harness, *tracer.exercise, "3_bounces");
    Examiner examiner(tracer, stage_worker(harness, *tracer.exercise, "2_shaded"), on_gpu(), 1);

    Contest right(examiner, baseline, {"shaded", 32, 24});
    right.run_until(3);
    REQUIRE(right.pairs.size() == 3);
    for (const Contest::Pair& pair : right.pairs) {
        CHECK(pair.student.kernel_ms > 0);
        CHECK(pair.student.device_ms > pair.student.kernel_ms);
    }

    Contest wrong(examiner, baseline, {"bounces", 32, 24});
    wrong.run_until(3);
    CHECK(wrong.pairs.empty());
    CHECK(wrong.result_was_wrong);
}
