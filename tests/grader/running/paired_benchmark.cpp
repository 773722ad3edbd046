// What a call took, and how student and baseline take turns.
#include "grader/running/paired_benchmark.hpp"
#include "grader/diagnosis/image_exercise.hpp"
#include "grader/running/stages.hpp"
#include "tests/support.hpp"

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

TEST_CASE("speed: a paired benchmark times each pair and stops at a wrong result") {
    const Rubric rubric = read_rubric(RUBRIC);
    const Harness harness(backend_folder());
    const ExerciseRubric& tracer = rubric.of("raytracer");
    Worker baseline = stage_worker(harness, *tracer.exercise, "3_bounces");
    const Examiner examiner(
        tracer, std::make_shared<Worker>(stage_worker(harness, *tracer.exercise, "2_shaded")), on_gpu(), 1);

    PairedBenchmark right(examiner, baseline, ImageExercise::image_case("shaded", 32, 24));
    right.run_until(3);
    REQUIRE(right.pairs.size() == 3);
    for (const PairedBenchmark::Pair& pair : right.pairs) {
        CHECK(pair.student.kernel_ms > 0);
        CHECK(pair.student.device_ms > pair.student.kernel_ms);
    }

    PairedBenchmark wrong(examiner, baseline, ImageExercise::image_case("bounces", 32, 24));
    wrong.run_until(3);
    CHECK(wrong.pairs.empty());
    CHECK(wrong.result_was_wrong());

    // A worker that ends before its turn is reported, and holds nobody up.
    const Examiner broken(tracer, std::make_shared<Worker>("yours", Lines{"false"}, Limits{}), on_gpu(), 1);
    PairedBenchmark cut_short(broken, baseline, ImageExercise::image_case("shaded", 32, 24));
    cut_short.run_until(3);
    CHECK(cut_short.fault.cause == Cause::Exited);
}
