#include "grader/core/exercise.hpp"
#include "starter/tally/tally.hpp"

namespace {

Exercise::Facts tally_facts() {
    Exercise::Facts facts{"tally", /*patterns=*/{"noise"}, {/*sizes=*/{{"length"}}}};
    facts.outputs = {"counts", "largest"};
    facts.data = {};
    return facts;
}

class Tally : public Exercise {
public:
    Tally() : Exercise(tally_facts()) {}

    Job make_job(const Case& input) const override {
        Random random(input.seed);
        std::vector<uint8_t> keys(input["length"]);
        std::vector<int> values(input["length"]);
        for (uint8_t& key : keys) key = random.between(0, BINS - 1);
        for (int& value : values) value = random.between(-1000000, 1000000);
        return {{Array(keys), Array(values)}, {Shape::of<unsigned>(BINS), Shape::of<int>(1)}};
    }

    Arrays solve(const Job& job) const override {
        std::vector<unsigned> counts(BINS);
        std::vector<int> largest(1);
        serial_tally(job.inputs[0].list<uint8_t>(), job.inputs[1].list<int>(), counts, largest);
        return {Array(counts), Array(largest)};
    }
};

const bool registered = register_exercise<Tally>();

}  // namespace
