#pragma once

#include <chrono>
#include <cstdio>
#include <string>

// The CPU's clock. It knows nothing of work that the GPU has yet to finish.
class Stopwatch {
public:
    double elapsed_ms() const {
        return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
    }

    // The milliseconds since construction or since the last lap.
    double lap_ms() {
        const double ms = elapsed_ms();
        start_ = Clock::now();
        return ms;
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

// The grader sets this to hear the reports instead of having them printed.
inline void (*time_listener)(const std::string& step, double ms) = nullptr;

// Reports how long a step took. The grader expects the steps "context", "allocation", "upload",
// "kernel" and "download". A step reported more than once in a call is added up.
inline void report_time(const std::string& step, double ms) {
    if (time_listener != nullptr) {
        time_listener(step, ms);
    } else {
        std::printf("  %-12s %10.3f ms\n", step.c_str(), ms);
    }
}
