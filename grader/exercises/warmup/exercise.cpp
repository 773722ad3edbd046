#include <algorithm>

#include "grader/diagnosis/general.hpp"
#include "grader/diagnosis/stencil.hpp"
#include "starter/common/planes.hpp"
#include "starter/warmup/warmup.hpp"

namespace {

class Warmup : public Exercise {
public:
    // The patterns are in the order of Operation.
    Warmup()
        : Exercise({"warmup",
                    {"add", "fade", "fade-above"},
                    "",
                    "data/photos/coffee.png",
                    0,
                    /*allows_any_width=*/true}) {}

    Job make_job(const Case& input) const override {
        Random random(input.seed);
        const auto operation =
            std::find(facts.patterns.begin(), facts.patterns.end(), input.pattern) - facts.patterns.begin();
        const Shape shape{input.width, 1, 1, SampleType::Float};
        Job job{Array(shape),
                shape,
                {0, static_cast<int>(operation), random.real(0.1f, 0.9f), random.real(0.3f, 0.7f)}};
        constexpr int TIES_EVERY = 16;  // some values equal the threshold, which tells > from >=
        for (int i = 0; i < input.width; ++i) {
            job.input.floats()[i] = i % TIES_EVERY == 1 ? job.arguments.threshold : random.real();
        }
        return job;
    }

    Array reference(const Job& job) const override {
        const std::vector<float> src(job.input.floats(), job.input.floats() + job.input.shape.samples());
        std::vector<float> dest(src.size());
        serial_warmup(
            src, dest,
            {static_cast<Operation>(job.arguments.operation), job.arguments.amount, job.arguments.threshold});
        Array result(job.output);
        std::copy(dest.begin(), dest.end(), result.floats());
        return result;
    }

    Hints diagnose(Examiner& examiner, const Trial& failure) const override {
        const Trial trial = examiner.run(probe_case(examiner, failure.input.pattern));
        if (trial.passed() || !trial.reply.returned()) return {};
        if (const std::optional<Hint> strips = find_unwritten_strips(trial)) return {*strips};

        const Array &input = trial.job.input, &output = trial.reply.output;
        const auto every_wrong = [&](auto holds) {
            for (std::size_t i = 0; i < input.shape.samples(); ++i) {
                if (trial.difference.wrong[i] && !holds(i)) return false;
            }
            return true;
        };
        const float threshold = trial.job.arguments.threshold;
        if (output.bytes == input.bytes) return {{"output equals input", "The output equals the input."}};
        if (every_wrong([&](std::size_t i) { return input[i] == threshold; })) {
            return {{"threshold",
                     "Only values equal to the threshold are wrong. Those are not above it: use >, not >=."}};
        }
        if (every_wrong([&](std::size_t i) {
                return input[i] <= threshold && output.holds_poison(i, DEVICE_POISON);
            })) {
            return {{"no else",
                     "Values that are not above the threshold are never written. `dest` is a separate array, "
                     "so copy them."}};
        }
        for (std::size_t operation = 0; operation < facts.patterns.size(); ++operation) {
            Job other = trial.job;
            other.arguments.operation = static_cast<int>(operation);
            if (reference(other).bytes == output.bytes) {
                return {{"other operation", "Asked for " + trial.input.pattern + ", the code does " +
                                                facts.patterns[operation] + "."}};
            }
        }
        return {};
    }

    Image<uint8_t> show(const std::string& source, int /*radius*/, const Run& run) const override {
        return filter_planes<float>(
            load_or_generate(source), [&](const Image<float>& src, Image<float>& dest) {
                const Array input(src);
                const Array output =
                    run({input, input.shape, {0, static_cast<int>(Operation::FadeAbove), 0.5f, 0.6f}});
                std::copy_n(output.floats(), dest.size(), dest.data());
            });
    }
};

const bool registered = register_exercise<Warmup>();

}  // namespace
