// Whether a result was among the uploads.
#include "grader/runtime/worker/audit.hpp"

#include "tests/support.hpp"

TEST_CASE("audit: a result that is one of the inputs accuses nobody") {
    const std::vector<Shape> one_byte = {Shape::of<std::uint8_t>(1)},
                             two_rows = {Shape::of<std::uint8_t>(2, 2)};
    CHECK(!was_uploaded({"9"}, one_byte, "3951", {"3951"}));
    CHECK(was_uploaded({"abcd"}, two_rows, "1234ab..cd", {"1234"}));
    CHECK(!was_uploaded({"abcd"}, two_rows, "1234ab", {"1234"}));
    CHECK(!was_uploaded({""}, {Shape::of<float>(0)}, "", {""}));
}
