// The worker's side of an exercise: turns a request into a call of the student's function.
#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "grader/worker/protocol.hpp"
#include "starter/common/image.hpp"

struct Call {
    const Request& request;
    const std::vector<char>& input;
    Summary& summary;

    // Calls `student` under observation. Only a result that is complete on return counts.
    void measure(const std::function<void()>& student);

    void send_output(const void* samples, std::size_t bytes);

    // Fills `src` with the input, poisons `dest`, calls student(), and sends `dest`.
    template <typename Source, typename Result>
    void run_on_arrays(Source& src, Result& dest, const std::function<void()>& student) {
        if (!input.empty()) std::memcpy(src.data(), input.data(), input.size());
        run_into(dest, [&] {
            measure(student);
            summary.input_changed =
                src.size() != request.input.samples() ||
                (!input.empty() && std::memcmp(src.data(), input.data(), input.size()) != 0);
        });
    }

    template <typename Result>
    void run_into(Result& dest, const std::function<void()>& fill) {
        if (dest.size() > 0) std::memset(dest.data(), HOST_POISON, request.output.bytes());
        fill();
        summary.output_resized = dest.size() != request.output.samples();
        send_output(dest.data(), summary.output_resized ? 0 : request.output.bytes());
    }

    // The images keep their addresses from call to call, as in the programs.
    template <typename T, typename Filter>
    void run_on_images(Filter filter) {
        static Image<T> src, dest;
        const Shape& shape = request.input;
        for (Image<T>* image : {&src, &dest}) {
            if (image->width() != shape.width || image->size() != shape.samples()) {
                *image = Image<T>(shape.width, shape.height, shape.channels);
            }
        }
        run_on_arrays(src, dest, [&] { filter(src, dest); });
    }
};

// Defined by each exercise, in grader/exercises/NAME/entry.cpp.
void enter_exercise(Call& call);
