#include "grader/diagnosis/general.hpp"

#include <algorithm>
#include <cmath>

namespace {

constexpr unsigned MAX_BLOCK_THREADS = 1024;
constexpr unsigned MAX_GRID_HEIGHT = 65535;
constexpr std::uint64_t DEFAULT_SHARED_BYTES = 49152;

Hint explain_refusal(const Launch& launch) {
    const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
    std::string text = format("CUDA refused a launch of %ux%ux%u blocks of %ux%ux%u threads: %s. ",
                              launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                              launch.block[1], launch.block[2], excerpt(launch.error, 1).c_str());
    if (threads > MAX_BLOCK_THREADS) {
        text += format("That is %u threads a block, and the limit is %u.", threads, MAX_BLOCK_THREADS);
    } else if (launch.shared_bytes > DEFAULT_SHARED_BYTES) {
        text += format("It asks for %lu bytes of shared memory, and the limit is %lu.", launch.shared_bytes,
                       DEFAULT_SHARED_BYTES);
    } else if (launch.grid[0] == 0 || launch.grid[1] == 0) {
        return {"empty grid", text +
                                  "A grid needs at least one block: round the count up, and launch nothing "
                                  "for an empty input."};
    } else if (launch.grid[1] > MAX_GRID_HEIGHT) {
        text += format("A grid may be at most %u blocks high.", MAX_GRID_HEIGHT);
    } else {
        text +=
            "The block may need more registers or shared memory than a multiprocessor has; try fewer "
            "threads.";
    }
    return {"launch refused", text + " CUCH(cudaGetLastError()) after a launch tells you so at once."};
}

std::size_t written_bytes(const Array& output) {
    const auto last = std::find_if(output.bytes.rbegin(), output.bytes.rend(),
                                   [](unsigned char byte) { return byte != HOST_POISON; });
    return output.bytes.rend() - last;
}

std::optional<Hint> find_short_copy(const Exercise& exercise, const Trial& trial) {
    constexpr const char* TYPE_NAMES[] = {"uint8_t", "float",    "int",   "unsigned",
                                          "int64_t", "uint64_t", "double"};
    const Reply& reply = trial.reply;
    const Shape& shape = trial.output().shape;
    const std::string name = exercise.output_name(trial.comparison.output);
    const std::size_t size = shape.bytes(), written = written_bytes(trial.output());
    const std::size_t uploaded = reply.bytes_moved(Upload), input_size = trial.job.input_bytes();
    const std::string units = shape.sample_bytes() == 1
                                  ? " Sizes count all channels."
                                  : format(" Sizes are in bytes, not in elements: multiply by sizeof(%s).",
                                           TYPE_NAMES[static_cast<int>(shape.type)]);
    if (reply.returned() && written == 0 && size > 0) {
        return Hint{"result not copied back", format("0 of the %zu bytes of %s were written. Copy the "
                                                     "result back, and wait for the copy before you return.",
                                                     size, name.c_str())};
    }
    if (reply.returned() && written < size - size / 8 &&
        reply.bytes_moved(Download) < trial.job.output_bytes()) {
        return Hint{"short copy", format("Only the first %zu of the %zu bytes of %s were written.", written,
                                         size, name.c_str()) +
                                      units};
    }
    // Other inputs, such as a scene, are uploaded in any form that the student likes.
    const bool input_is_like_output = trial.job.inputs.size() == 1 && input_size == size;
    if (input_is_like_output && reply.summary.calls[Download] > 0 && uploaded < input_size) {
        return Hint{"short copy",
                    format("Only %zu of the %zu bytes of the input were uploaded.", uploaded, input_size) +
                        (uploaded > 0 ? units : "")};
    }
    if (input_is_like_output && reply.summary.peak_bytes > 0 && reply.summary.peak_bytes < size) {
        return Hint{"short allocation",
                    format("Only %lu bytes of device memory were allocated, and the input alone has %zu.",
                           reply.summary.peak_bytes, size) +
                        units};
    }
    return std::nullopt;
}

bool is_all_nan(const Array& output) {
    for (std::size_t i = 0; i < output.shape.samples(); ++i) {
        if (!std::isnan(output[i])) return false;
    }
    return output.shape.samples() > 0;
}

// A second input of the same size gets the first one's result, though the first was right.
bool repeats_earlier_answer(Examiner& examiner, const Case& input) {
    examiner.worker->reset();
    const Trial first = examiner.run(examiner.fresh(input));
    if (!first.passed()) return false;
    const Trial second = examiner.run(examiner.fresh(input));
    return !second.passed() && second.output().bytes == first.output().bytes;
}

}  // namespace

Case probe_case(Examiner& examiner, const std::string& pattern) {
    Case input = examiner.fresh(examiner.rubric.probe);
    input.pattern = pattern;
    return input;
}

std::optional<Hint> find_unwritten_strips(const Trial& trial) {
    if (!trial.reply.returned() || trial.passed()) return std::nullopt;
    const Array& output = trial.output();
    const Shape& shape = output.shape;
    const auto is_fresh = [&](int x, int y) {
        return output.holds_poison(output.index(x, y), DEVICE_POISON) ||
               output.holds_poison(output.index(x, y), HOST_POISON) ||
               (output[output.index(x, y)] == 0 && trial.is_wrong_at(x, y));
    };
    const auto all_fresh = [&](int left, int top) {
        for (int y = top; y < shape.height; ++y) {
            for (int x = left; x < shape.width; ++x) {
                if (!is_fresh(x, y)) return false;
            }
        }
        return true;
    };
    int columns = shape.width, rows = shape.height;
    while (columns > 0 && all_fresh(columns - 1, 0)) --columns;
    while (rows > 0 && all_fresh(0, rows - 1)) --rows;
    if (columns == 0 || rows == 0 || (columns == shape.width && rows == shape.height)) return std::nullopt;
    for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
            if (trial.is_wrong_at(x, y)) return std::nullopt;
        }
    }

    Lines strips;
    if (columns < shape.width) {
        strips.push_back(
            format(shape.height == 1 ? "elements %d to %d" : "the right strip (columns %d to %d)", columns,
                   shape.width - 1));
    }
    if (rows < shape.height) {
        strips.push_back(format("the bottom strip (rows %d to %d)", rows, shape.height - 1));
    }
    return Hint{
        "strip never written",
        format("At %dx%d, never written: ", shape.width, shape.height) + join(strips, " and ") +
            ". The rest is right. The block count is probably rounded down: use (n + block - 1) / block."};
}

Diagnosis diagnose(Examiner& examiner, const Trial& failure) {
    if (failure.reply.summary.input_changed != 0) {
        return {{Hint{"input changed", "The input differs after the call. It is const: only read it."}}};
    }
    if (failure.reply.worker_ended && !examiner.findings.has_faults()) return {};

    // The first failure is often too small to show a pattern.
    const Trial probe = examiner.run(probe_case(examiner, failure.input.pattern));
    const Trial& seen = probe.passed() || probe.reply.hit_a_limit() ? failure : probe;
    if (!seen.reply.refused_launches.empty()) return {{explain_refusal(seen.reply.refused_launches[0])}};
    if (!seen.reply.worker_ended) {
        if (const std::optional<Hint> hint = find_short_copy(examiner.exercise, seen);
            hint && seen.reply.summary.calls[Kernel] > 0) {
            return {{*hint}};
        }
    }
    if (failure.reply.returned() && repeats_earlier_answer(examiner, failure.input)) {
        return {
            {Hint{"answer cached",
                  "A call returned the result of the call before it. Every call has a fresh input, and must "
                  "compute its own result."}}};
    }
    if (seen.reply.returned() && seen.reply.summary.calls[Kernel] == 0) {
        return {{Hint{"no kernel", "No kernel was launched."}}};
    }
    if (seen.reply.returned() && is_all_nan(seen.output()) && !examiner.findings.has_faults()) {
        return {
            {Hint{"all NaN",
                  "Every value is NaN. That comes from 0 / 0, from infinity times 0, or from shared memory "
                  "that nothing wrote."}}};
    }
    Diagnosis diagnosis = examiner.exercise.diagnose(examiner, failure);
    if (!failure.reply.refused_launches.empty()) {
        diagnosis.hints.push_back(explain_refusal(failure.reply.refused_launches[0]));
    }
    return diagnosis;
}
