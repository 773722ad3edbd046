// Causes, and their words.
#include "grader/core/fault.hpp"

#include <set>

#include "tests/support.hpp"

TEST_CASE("fault: every cause has a name of its own and a sentence") {
    std::set<std::string> names;
    for (int number = 1; number <= static_cast<int>(Cause::System); ++number) {
        const Fault fault{static_cast<Cause>(number), "subject", "detail"};
        CHECK(names.insert(name_of(fault.cause)).second);
        CHECK(!fault.sentence().empty());
    }
    CHECK(Fault{Cause::Threw, "a#", "$b"}.sentence() == "a# threw: $b");
}

TEST_CASE("fault: the cause goes by what happened and not by a student's words") {
    for (const auto& [statement, cause] :
         {std::pair{R"(throw std::runtime_error("crashed at the time limit: cudaError");)", "threw"},
          {R"(printf("\nemulator limit: all is well\n"); abort();)", "crashed"},
          {"\n#error No space left on device\n", "compile-error"},
          {"dest = {};return;", "resized"}}) {
        Report report = Variant(NAIVE).starting_with(statement).grade();
        CHECK_MESSAGE(report.score == 0, report.printed);
        CHECK(report.tests["correct"].cause == cause);
    }
}
