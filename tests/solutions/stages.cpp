// Every solution: right on random cases, and marked as the shipped rubric says. And the stubs: worth nothing.
#include "grader/running/stages.hpp"

#include <utility>
#include "grader/exercises/raytracer/parts.hpp"
#include "grader/rubric/cases.hpp"
#include "grader/running/examiner.hpp"
#include "tests/support.hpp"

namespace {

// `extra` and `past_graded_radii` are written as in a rubric.
void check_random_cases(const std::string& name, const Lines& extra, const Lines& past_graded_radii = {}) {
    constexpr int RANDOM_CASES = 12;
    const Rubric rubric = read_rubric("grader/rubric.ini");
    const ExerciseRubric& exercise = rubric.of(name);
    const Parameters& parameters = exercise.exercise->facts.parameters;
    const Harness harness(backend_folder());
    REQUIRE(!stages_of(*exercise.exercise).empty());
    for (const std::string& stage : ladder_of(*exercise.exercise)) {
        Examiner examiner(exercise,
                          std::make_shared<Worker>(stage_worker(harness, *exercise.exercise, stage)),
                          on_gpu(), 1);
        Random random(2024);
        const auto read = [&](const std::string& text) {
            return read_case({"cases", text, "the test"}, exercise);
        };
        std::vector<Case> cases;
        for (const std::string& text : extra) cases.push_back(read(text));
        for (int i = 0; i < RANDOM_CASES; ++i) {
            Case& input = cases.emplace_back(Case{exercise.patterns[i % exercise.patterns.size()]});
            int most = 150;
            for (const Parameter& size : parameters.sizes) {
                input.parameters[size.name] = random.between(1, std::exchange(most, 70));
            }
            for (const Parameter& option : parameters.options) {
                input.parameters[option.name] = random.between(0, MAX_GRADED_RADIUS);
            }
        }
        for (const Case& input : cases) {
            CHECK_MESSAGE(examiner.passes(input), stage, " on ", parameters.id(input));
        }
        for (const std::string& text : past_graded_radii) {
            const Case input = read(text);
            const Trial trial = examiner.run(input);
            const bool may_refuse = !is_listed({"naive", "tuned"}, technique(stage));
            CHECK_MESSAGE(
                (trial.passed() || (may_refuse && contains(trial.reply.fault.detail, "limit of 32"))), stage,
                " on ", parameters.id(input));
        }
    }
}

// A stage earns each criterion whose `stage` is not later than its own. Speed is for `make calibrate` to
// show.
void check_marks(const std::string& name) {
    const Rubric rubric = read_rubric("grader/rubric.ini");
    Lines reached;
    for (const std::string& stage : stages_of(find_exercise(name))) {
        reached.push_back(technique(stage));
        Lines graded, deserved;
        for (const Criterion& criterion : rubric.of(name).criteria) {
            if (criterion.needs_a_gpu() || criterion.kind == "job-script" ||
                (criterion.kind == "square-blocks" && reached.size() > 1)) {
                continue;
            }
            graded.push_back(criterion.name);
            if (is_listed(reached, criterion.stage)) deserved.push_back(criterion.name);
        }
        std::sort(deserved.begin(), deserved.end());
        const Report report = Variant("solutions/" + name + "/" + stage + ".cu", "grader/rubric.ini")
                                  .with_rubric("\nslow_cases", "\ngpu_cases")
                                  .with_rubric("\nimplied_by = tiled", "")  // or that level would be timed
                                  .with_limit("host_ms", 100000)
                                  .with_limit("gpu_call_seconds", 60)
                                  .grade(join(graded, " "));
        Lines earned = report.earned();
        earned.erase(std::remove_if(earned.begin(), earned.end(),
                                    [&](const std::string& one) { return !is_listed(graded, one); }),
                     earned.end());
        CHECK_MESSAGE(earned == deserved, stage, report.printed);
    }
}

// Grades these exercises of the starter, and returns the report.
std::string grade_for_nothing(const std::string& names) {
    const ScratchFolder folder;
    const Report report = run_grader({"--rubric=grader/rubric.ini", "--exercise=" + names}, folder);
    CHECK(report.exit_code == 0);
    CHECK_MESSAGE(report.score == 0, report.printed);
    return report.printed;
}

}  // namespace

TEST_CASE("ray tracer: the tree finds what the plain search finds") {
    const Rubric rubric = read_rubric("grader/rubric.ini");
    const ExerciseRubric& raytracer = rubric.of("raytracer");
    Examiner examiner(
        raytracer,
        std::make_shared<Worker>(stage_worker(Harness(backend_folder()), *raytracer.exercise, "4_tuned")),
        on_gpu(), 5);
    Random random(5);
    for (int i = 0; i < 10; ++i) {
        CHECK(examiner.passes({i % 2 == 0 ? "many" : "bounces",
                               {{"width", random.between(1, 60)}, {"height", random.between(1, 40)}}}));
    }
    CHECK(examiner.passes(ImageExercise::image_case("crowd", 40, 30)));
    CHECK(examiner.passes(ImageExercise::image_case("sunflower", 40, 30)));

    // No object, planes alone, one object, and a heap of equal ones, which no split can separate.
    const std::string start =
        "camera 0 0 5  0 0 0  90\n"
        "image 9 9\nlight point 1 2 9 1 1 1\nmaterial a diffuse 1 0 0\nmaterial b diffuse 0 1 0\n";
    for (const std::string& objects :
         Lines{"", "plane a 0 -1 0 0 1 0", "sphere a 0 0 0 2",
               "sphere a 0 0 0 2\n" + join(Lines(300, "sphere b 0 0 0 2"), "\n")}) {
        CHECK(examiner.run({}, scene_job(start + objects, "test")).passed());
    }
}

TEST_CASE("stages: blur is right on random cases" * TAKES_LONG) {
    check_random_cases(
        "blur", {"5x2100 @ 32 : noise", "1100x3 @ 2 : noise", "140x140 @ 24 : white", "99x99 @ 15 : spot"},
        {"45x38 @ 33 : noise", "41x23 @ 255 : noise"});
}

TEST_CASE("stages: average is right on random cases" * TAKES_LONG) {
    check_random_cases("average", {"1100x70 @ 32 : white", "1500x20 @ 1 : noise", "3x700 @ 17 : noise"},
                       {"45x38 @ 33 : noise", "141x123 @ 255 : white"});
}

TEST_CASE("stages: Sobel is right on random cases" * TAKES_LONG) {
    check_random_cases("sobel", {"700x70 : noise", "344x33 : white", "9x65 : noise", "11x195 : noise"});
}

TEST_CASE("stages: warm-up is right on random cases" * TAKES_LONG) {
    check_random_cases("warmup", {"0 : add", "70001 : fade-above"});
}

TEST_CASE("stages: equalise is right on random cases" * TAKES_LONG) {
    check_random_cases("equalise", {"15x1 : spot", "4099x9 : flat", "1031x67 : ties", "600x70 : photo"});
}

TEST_CASE("stages: matmul is right on random cases" * TAKES_LONG) {
    check_random_cases("matmul",
                       {"1x1x1 : whole", "257x129x33 : noise", "128x64x16 : whole", "2x3x1031 : noise"});
}

TEST_CASE("stages: equalise earns its levels" * TAKES_LONG) {
    check_marks("equalise");
}

TEST_CASE("stages: matmul earns its levels" * TAKES_LONG) {
    check_marks("matmul");
}

TEST_CASE("stages: scan earns its levels" * TAKES_LONG) {
    check_marks("scan");
}

TEST_CASE("stages: tensor earns its levels" * TAKES_LONG) {
    check_marks("tensor");
}

TEST_CASE("stages: blur earns its levels" * TAKES_LONG) {
    check_marks("blur");
}

TEST_CASE("stages: average earns its levels" * TAKES_LONG) {
    check_marks("average");
}

TEST_CASE("stages: Sobel and warm-up earn their levels" * TAKES_LONG) {
    check_marks("sobel");
    check_marks("warmup");
}

TEST_CASE("stages: the ray tracer earns its levels" * TAKES_LONG) {
    check_marks("raytracer");
}

TEST_CASE("stages: the untouched stubs earn nothing" * TAKES_LONG) {
    Lines stubs;
    for (const Exercise* exercise : exercises()) {
        if (exercise->facts.name != "sobel") stubs.push_back(exercise->facts.name);
    }
    expect_text(grade_for_nothing(join(stubs, " ")), "cuda_blur is not written yet");
}

// It is right as it is handed out, and so it is timed.
TEST_CASE("timing: the untouched Sobel earns nothing" * NEEDS_THE_GPU_ALONE) {
    expect_text(grade_for_nothing("sobel"), "passed correct");
}

TEST_CASE("stages: Sobel's baseline is the file that students get" * TAKES_LONG) {
    const auto code_of = [](const std::string& path) {
        const std::string text = read_file(path);
        return text.substr(text.find("#include"));
    };
    CHECK(code_of("grader/exercises/sobel/baseline.cu") == code_of("starter/sobel/cuda_sobel.cu"));
}
