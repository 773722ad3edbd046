// The rubric file, and how measurements become marks and thresholds.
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

const Criterion& tiled_of(const Rubric& rubric) {
    const std::vector<Criterion>& criteria = rubric.of("blur").criteria;
    return *std::find_if(criteria.begin(), criteria.end(),
                         [](const Criterion& one) { return one.name == "tiled"; });
}

}  // namespace

TEST_CASE("rubric: a typo is refused with its line") {
    const ScratchFolder folder;
    const std::string rubric = read_file("grader/rubric.ini");
    const std::tuple<const char*, const char*, const char*> typos[] = {
        {"threshold = 1.8", "treshold = 1.8", "unknown key 'treshold'"},
        {"threshold = 1.8", "threshold = 1,8", "written like 1.5"},
        {"threshold = 1.8", "threshold 1.8", "expected [section] or key = value"},
        {"points = 6", "points = -6", "must be a number"},
        {"[blur/tiled]", "[blurr/tiled]", "cannot be 'blurr'"},
        {"[blur/tiled]", "[blur/naive]", "already stands at"},
        {"needs = tiled", "needs = tilde", "cannot be 'tilde'"},
        {"implied_by = tiled", "implied_by = tilde", "cannot be 'tilde'"},
        {"check = times", "check = time", "cannot be 'time'"},
        {"cases = 259x67 @ 2", "cases = 259*67 @ 2", "is not a size"},
        {"cases = 259x67 @ 2", "cases = 259x67", "give the radius"},
    };
    for (const auto& [right, wrong, cause] : typos) {
        write_file(folder / "rubric.ini", changed(rubric, right, wrong));
        const std::string error = error_of([&] { read_rubric(folder / "rubric.ini"); });
        expect_text(error,
                    format("rubric.ini:%zu: ", split_lines(rubric.substr(0, rubric.find(right) + 1)).size()));
        expect_text(error, cause);
    }
}

TEST_CASE("rubric: Windows line ends and a byte-order mark change nothing") {
    const ScratchFolder folder;
    write_file(folder / "rubric.ini",
               "\xEF\xBB\xBF" + changed(read_file("grader/rubric.ini"), "\n", " \r\n"));
    CHECK(tiled_of(read_rubric(folder / "rubric.ini")).threshold ==
          tiled_of(read_rubric("grader/rubric.ini")).threshold);
}

TEST_CASE("rubric: a calibration holds only for the workload that it measured") {
    const ScratchFolder folder;
    Rubric rubric = read_rubric("grader/rubric.ini");
    write_file(folder / "card.ini", calibration_key(tiled_of(rubric)) + " = 2.25\n");
    const Lines uncalibrated = apply_calibration(rubric, folder / "card.ini");
    CHECK(tiled_of(rubric).threshold == 2.25);
    CHECK(is_listed(uncalibrated, "blur/coalesced"));
    CHECK(!is_listed(uncalibrated, "blur/tiled"));

    write_file(folder / "rubric.ini",
               changed(read_file("grader/rubric.ini"), "timed = 4096x4096 @ 5", "timed = 4096x4096 @ 6"));
    rubric = read_rubric(folder / "rubric.ini");
    CHECK(is_listed(apply_calibration(rubric, folder / "card.ini"), "blur/tiled"));
}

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

TEST_CASE("speed: the device clock counts copies and overlapping ones once") {
    Reply in_turn, overlapped;
    in_turn.activities = {{Upload, 0, 4000000}, {Kernel, 4000000, 5000000}, {Download, 6000000, 10000000}};
    overlapped.activities = {{Upload, 0, 4000000}, {Kernel, 1000000, 2000000}, {Download, 500000, 4500000}};
    CHECK(Times(in_turn).on(Clock::Device) == doctest::Approx(9));
    CHECK(Times(overlapped).on(Clock::Device) == doctest::Approx(4.5));
    CHECK(Times(overlapped).on(Clock::Kernels) == doctest::Approx(1));
}

TEST_CASE("speed: one race serves every clock and stops at a wrong result") {
    const Rubric rubric = read_rubric("grader/rubric.ini");
    const Harness harness(backend_folder());
    const ExerciseRubric& tracer = rubric.of("raytracer");
    Worker baseline = stage_worker(harness, *tracer.exercise, "3_bounces");
    Examiner examiner(tracer, stage_worker(harness, *tracer.exercise, "2_shaded"), on_gpu(), 1);

    Race right(examiner, baseline, {"shaded", 32, 24});
    right.run_until(3);
    REQUIRE(right.pairs.size() == 3);
    for (const Race::Pair& pair : right.pairs) {
        CHECK(pair.student.kernel_ms > 0);
        CHECK(pair.student.device_ms > pair.student.kernel_ms);
    }

    Race wrong(examiner, baseline, {"bounces", 32, 24});
    wrong.run_until(3);
    CHECK(wrong.pairs.empty());
    CHECK(wrong.result_was_wrong);
}
