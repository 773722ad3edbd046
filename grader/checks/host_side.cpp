// The checks of the host's side, judged by what really ran.
#include "grader/checks/checks.hpp"

namespace {

constexpr unsigned LARGEST_SQUARE_SIDE = 32;  // every card allows 1024 threads a block
constexpr int MOST_CALLS_TRIED = 8;           // of each step

Mark did_not_return(const Session& session, const Reply& reply) {
    return Mark::failed(reply.not_written()
                            ? "the host side is not written yet"
                            : session.examiner.worker.explain(reply, session.exercise.function()));
}

}  // namespace

// check = square-blocks
Mark check_square_blocks(Session& session, const Criterion& /*criterion*/) {
    Case input = session.rubric.probe;
    for (const auto& [width, height] : {std::pair{100, 70}, {33, 129}, {7, 5}}) {
        input = input.with("width", width).with("height", height);
        const Reply reply = session.examiner.call(session.exercise.make_job(session.examiner.fresh(input)));
        Extent grid{}, block{};
        if (!reply.refused_launches.empty()) {
            grid = reply.refused_launches[0].grid;
            block = reply.refused_launches[0].block;
        } else if (const Activity* kernel = reply.longest_kernel()) {
            grid = kernel->grid;
            block = kernel->block;
        } else {
            return reply.returned() ? Mark::failed("no kernel was launched") : did_not_return(session, reply);
        }
        if (block != Extent{LARGEST_SQUARE_SIDE, LARGEST_SQUARE_SIDE, 1}) {
            return Mark::failed(format("the blocks have %ux%ux%u threads", block[0], block[1], block[2]),
                                {{"block shape",
                                  "The task asks for the largest square that the card's limit on threads a "
                                  "block allows. `make doctor` prints that limit."}});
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

// check = checked-calls. Each call in turn does its work but returns an error, so only a check can throw.
Mark check_checked_calls(Session& session, const Criterion& /*criterion*/) {
    constexpr double SHARE_OF_PROBE = 1.0 / 16;
    const Case& probe = session.rubric.probe;
    const Case input = session.exercise.shrunk_to(probe, session.exercise.cost(probe) * SHARE_OF_PROBE);
    const Job job = session.exercise.make_job(session.examiner.fresh(input));
    Worker worker = session.start_worker();
    int failures = 0;
    for (const Step step : {Allocation, Upload, Download}) {
        CallOptions options;
        options.failing_step = step;
        for (; options.failing_call < MOST_CALLS_TRIED; ++options.failing_call, ++failures) {
            const Reply reply = worker.call(job, options);
            if (reply.summary.failure_injected == 0) {
                if (!reply.returned()) return did_not_return(session, reply);
                break;
            }
            if (reply.summary.outcome != Outcome::Threw && reply.summary.outcome != Outcome::ThrewCudaError) {
                return Mark::failed(
                    format("%s number %d returned an error, and %s carried on", STEP_NAMES[step],
                           options.failing_call + 1, session.exercise.function().c_str()),
                    {{"unchecked call", "Put CUCH(...) around every allocation and copy."}});
            }
        }
    }
    const Reply reply = worker.call(job);
    const bool delivered =
        reply.returned() &&
        reply.outputs[0].bytes != std::vector<unsigned char>(job.outputs[0].bytes(), HOST_POISON);
    const bool uploaded = reply.summary.calls[Upload] > 0 ||
                          reply.summary.calls[Download] == 0;  // managed memory needs neither
    if (failures == 0 || !delivered || !uploaded) {
        return Mark::failed("the input must go up, and a result must come back into `dest`");
    }
    return Mark::passed(format("each of %d allocations and copies throws when it fails", failures));
}
