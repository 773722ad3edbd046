// The worker: the only process that holds a student's code. It gets inputs and returns outputs and
// observations. It never sees an expected result or a mark.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "grader/worker/entry.hpp"
#include "grader/worker/observer.hpp"
#include "starter/common/errors.hpp"
#include "starter/common/gpu_advice.hpp"
#include "starter/common/stopwatch.hpp"

namespace {

int channel = -1;
std::vector<ReportedTime> reported_times;
Intercepted intercepted;
std::string message;

// Once the grader has hung up there is nothing left to do.
template <typename Transfer, typename Byte>
void move_all(Transfer transfer, Byte* data, std::size_t bytes) {
    while (bytes > 0) {
        const ssize_t moved = transfer(channel, data, bytes);
        if (moved <= 0) std::exit(0);
        data += moved;
        bytes -= moved;
    }
}

template <typename T>
void send(const T* items, std::size_t count) {
    move_all(write, reinterpret_cast<const char*>(items), count * sizeof(T));
}

template <typename T>
void send_list(const T* items, std::uint64_t count) {
    send(&count, 1);
    send(items, count);
}

template <typename List>
void send_list(const List& list) {
    send_list(list.data(), std::min(list.size(), MAX_LIST_ITEMS));
}

void hear_time(const std::string& step, double ms) {
    ReportedTime& report = reported_times.emplace_back();
    report.ms = ms;
    std::snprintf(report.step, sizeof report.step, "%s", step.c_str());
}

// Floats may have been rounded on their way through a kernel that only passes them on.
bool was_uploaded(std::string_view row, SampleType type) {
    const std::string& uploaded = intercepted.uploaded;
    if (type == SampleType::Byte) return uploaded.find(row) != std::string::npos;
    constexpr float ROUNDING = 1e-5f;
    const auto* values = reinterpret_cast<const float*>(row.data());
    const auto* first = reinterpret_cast<const float*>(uploaded.data());
    const std::size_t uploaded_count = uploaded.size() / sizeof(float), count = row.size() / sizeof(float);
    const float* last = first + uploaded_count;
    return std::search(first, last, values, values + count,
                       [](float a, float b) { return std::abs(a - b) <= ROUNDING; }) != last;
}

bool every_row_was_uploaded(std::string_view output, const Shape& shape) {
    const std::size_t row_bytes = shape.row_samples() * shape.sample_bytes();
    for (std::size_t at = 0; at < output.size(); at += row_bytes) {
        if (!was_uploaded(output.substr(at, row_bytes), shape.type)) return false;
    }
    return !output.empty();
}

void serve(const Request& request, const std::vector<char>& input) {
    Summary summary;
    message.clear();
    reported_times.clear();
    try {
        start_trace(request.options);
    } catch (const std::runtime_error& error) {
        send_list(input.data(), 0);
        summary.outcome = Outcome::Threw;
        summary.machine_is_to_blame = 1;
        message = error.what();
    }
    if (summary.outcome == Outcome::Returned) {
        Call call{request, input, summary};
        enter_exercise(call);
    }
    const std::string late_error = settle_device();
    if (summary.outcome == Outcome::Returned && !late_error.empty()) {
        summary.outcome = Outcome::LeftCudaError;
        message = late_error;
    }
    const std::vector<Activity> activities = stop_trace();
    summary.trace_incomplete = activities.size() > MAX_LIST_ITEMS;
    std::fflush(nullptr);
    send(&summary, 1);
    send_list(activities);
    send_list(intercepted.refused_launches);
    send_list(reported_times);
    send_list(message);
}

}  // namespace

void Call::measure(const std::function<void()>& student) {
    Outcome outcome = Outcome::Returned;
    std::string advice;
    start_intercepting(request.options);
    const Stopwatch stopwatch;
    try {
        student();
    } catch (const NotWritten& error) {
        outcome = Outcome::NotWritten;
        message = error.what();
    } catch (const CudaError& error) {
        outcome = Outcome::ThrewCudaError;
        advice = gpu_advice(gather_gpu_facts(error.code()));
        message = error.what() + (advice.empty() ? "" : "\n" + advice);
    } catch (const std::exception& error) {
        outcome = Outcome::Threw;
        message = error.what();
    }
    const double call_ms = stopwatch.elapsed_ms();
    intercepted = stop_intercepting();
    summary = intercepted.summary;
    summary.call_ms = call_ms;
    summary.outcome = outcome;
}

void Call::send_output(const void* samples, std::size_t bytes) {
    const std::string_view output(static_cast<const char*>(samples), bytes);
    if (request.options.audit && output != std::string_view(input.data(), input.size())) {
        summary.result_was_uploaded = every_row_was_uploaded(output, request.output);
    }
    send_list(static_cast<const char*>(samples), request.options.want_output ? bytes : 0);
}

int main() {
    // The socket arrives as standard input, which is the one descriptor that every launcher passes on.
    channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (std::freopen("/dev/null", "r", stdin) == nullptr) return 1;
    time_listener = hear_time;

    std::vector<char> input;
    for (Request request;;) {
        move_all(read, reinterpret_cast<char*>(&request), sizeof request);
        input.resize(request.input.bytes());
        if (!request.options.reuse_input) move_all(read, input.data(), input.size());
        serve(request, input);
    }
}
