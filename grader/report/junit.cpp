#include "grader/report/junit.hpp"

#include <doctest/doctest.h>

namespace {
const Grading* finished = nullptr;
}

// Skipped in any other run of doctest, such as the project's tests.
TEST_CASE("grade" * doctest::skip()) {
    for (const ExerciseResult& result : finished->exercises) {
        for (const auto& entry : result.marks) {
            const Mark& mark = entry.second;
            if (mark.status == Status::NotRun || mark.status == Status::NotGraded) continue;
            SUBCASE(entry.first->id.c_str()) {
                CHECK_MESSAGE(mark.status == Status::Passed, mark.summary);
            }
        }
    }
}

void run_criteria(const Grading& grading, const std::string& junit_file) {
    finished = &grading;
    doctest::Context context;
    context.setOption("no-skip", true);
    context.setOption("reporters", "junit");
    context.setOption("out", junit_file.c_str());
    context.run();
    finished = nullptr;
}
