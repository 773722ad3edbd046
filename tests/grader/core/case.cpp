// How cases are written.
#include "grader/core/case.hpp"

#include "grader/core/exercise.hpp"
#include "tests/support.hpp"

TEST_CASE("case: an id names it completely for any number of parameters") {
    Random random(3);
    for (int round = 0; round < 100; ++round) {
        Parameters parameters;
        for (int i = random.between(1, 4); i > 0; --i) parameters.sizes.push_back({format("size %d", i)});
        for (int i = random.between(0, 3); i > 0; --i) parameters.options.push_back({format("option %d", i)});
        Case input{"noise", {}, random.next() % 1000000};
        for (const Parameter& parameter : parameters.all()) {
            input.parameters[parameter.name] = random.between(0, 99999);
        }
        CHECK(parameters.parse(parameters.id(input)) == input);
    }
}

TEST_CASE("case: the ids of format 1 keep their meaning") {
    for (const auto& [name, id, meaning] :
         {std::tuple{"blur", "noise:37x21@5:1234", "37x21, radius 5 (noise)"},
          {"sobel", "dark:7x5@0:1", "7x5 (dark)"},
          {"warmup", "add:257x1@0:9", "length 257 (add)"}}) {
        const Exercise& exercise = find_exercise(name);
        const Case input = exercise.facts.parameters.parse(id);
        CHECK(exercise.describe(input) == meaning);
        CHECK(exercise.id(input) == id);
    }
}

TEST_CASE("case: scaling keeps the options and meets any budget that can be met") {
    const Exercise& blur = find_exercise("blur");
    Random random(5);
    for (int round = 0; round < 200; ++round) {
        const Case input = blur.facts.parameters.parse(format(
            "noise:%dx%d@%d:9", random.between(1, 5000), random.between(1, 5000), random.between(0, 32)));
        const double budget = 1 << random.between(0, 24);
        const Case scaled = blur.scaled_below(input, budget);
        CHECK(scaled == input.with("width", scaled["width"]).with("height", scaled["height"]));
        CHECK((blur.cost(scaled) < budget || scaled["width"] * scaled["height"] == 1));
        CHECK(scaled["width"] % 2 * (scaled["height"] % 2) == 1);
    }
    CHECK(blur.id(blur.scaled_below(blur.facts.parameters.parse("noise:37x35@32:9"), 1e5)) ==
          "noise:5x3@32:9");
}
