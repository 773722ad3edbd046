// check = square-blocks: the largest square blocks, rounded up over the image.
#include "grader/checks/host_side.hpp"

namespace {

constexpr unsigned LARGEST_SQUARE_SIDE = 32;  // every GPU allows 1024 threads a block

std::string way_round(const Criterion& criterion) {
    if (criterion.implied_by.empty()) return "";
    return " If you chose other blocks for speed, keep them: on a GPU, passing " +
           join(criterion.implied_by, " or ") + " earns this too.";
}

class SquareBlocks : public Check {
public:
    SquareBlocks(const IniSection& section, const ExerciseRubric& rubric) {
        const Parameters& parameters = rubric.exercise->facts.parameters;
        if (!parameters.has("width") || !parameters.has("height")) {
            section.refuse("square-blocks needs an exercise with a width and a height");
        }
    }

    Verdict run(Session& session, const Criterion& criterion, const Verdicts& /*earlier*/) const override {
        Examiner examiner = session.examiner(criterion.name);
        Case input = session.rubric.probe;
        for (const auto& [width, height] : {std::pair{100, 70}, {33, 129}, {7, 5}}) {
            input = input.with("width", width).with("height", height);
            const Reply reply = examiner.call(session.exercise.make_job(examiner.fresh(input)));
            if (reply.has_launched()) reply.require_trace();
            Extent grid{}, block{};
            if (!reply.refused_launches.empty()) {
                grid = reply.refused_launches[0].grid;
                block = reply.refused_launches[0].block;
            } else if (const Activity* kernel = reply.longest_kernel()) {
                grid = kernel->grid;
                block = kernel->block;
            } else {
                return reply.returned() ? Mark::failed("no kernel was launched") : did_not_return(reply);
            }
            if (block != Extent{LARGEST_SQUARE_SIDE, LARGEST_SQUARE_SIDE, 1}) {
                return Mark::failed(
                    format("the blocks have %ux%ux%u threads", block[0], block[1], block[2]),
                    {{"block shape",
                      "The task asks for the largest square that the GPU's limit on threads a "
                      "block allows. `make doctor` prints that limit." +
                          way_round(criterion)}});
            }
            const auto blocks = [](unsigned pixels) {
                return (pixels + LARGEST_SQUARE_SIDE - 1) / LARGEST_SQUARE_SIDE;
            };
            if (grid != Extent{blocks(width), blocks(height), 1}) {
                return Mark::failed(
                    format("%dx%d pixels got %ux%u blocks, not %ux%u", width, height, grid[0], grid[1],
                           blocks(width), blocks(height)),
                    {{"grid shape", "Divide the width and the height by the block's side, and round up."}});
            }
        }
        return Mark::passed("32x32 blocks, rounded up over the image");
    }
};

const bool has_square_blocks = register_check<SquareBlocks>("square-blocks", {});

}  // namespace
