// A child process under limits of time, memory and output, which leaves nothing behind.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "grader/core/fault.hpp"
#include "grader/core/text.hpp"
#include "starter/common/stopwatch.hpp"

struct Limits {
    double seconds = 600;
    double memory_mb = 16384;  // resident, over the child and all that it starts
    double output_mb = 64;
};

struct Ending {
    enum Kind { Exited, Signalled, OutOfTime, OutOfMemory, TooMuchOutput } kind = Exited;
    int code = 0;  // the exit code or the signal

    bool succeeded() const { return kind == Exited && code == 0; }

    // A shell or a sandbox passes on its child's signal as an exit code.
    Ending unwrapped() const;

    // For a process that should not have ended like this.
    Fault fault(const std::string& subject, const Limits& limits) const;
};

// The child's standard input is a socket, which carries data both ways. Its other output is collected.
class Process {
public:
    Process(const Lines& command, const Limits& limits);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    // Starts the time limit afresh.
    void restart_clock(double seconds) {
        used_ms_ = 0;
        clock_ = {};
        limits_.seconds = seconds;
    }

    // Both return false when the child has ended or was stopped.
    bool send(const void* data, std::size_t bytes);
    bool receive(void* data, std::size_t bytes);

    // Hangs up, and waits for the end.
    Ending finish();

    // Ends it to make room for another.
    void dismiss();
    bool was_dismissed() const { return was_dismissed_; }

    // What was printed since the last call.
    std::string take_output();

private:
    bool wait_for(short events);
    void read_output();
    bool is_out_of_time();
    void enforce_limits();
    void stop(Ending ending);

    Limits limits_;
    pid_t pid_ = -1;
    int socket_ = -1;
    int output_pipe_ = -1;
    std::string output_;
    double used_ms_ = 0;
    Stopwatch clock_, since_memory_check_;
    std::optional<Ending> ending_;
    bool was_dismissed_ = false;
};

struct Finished {
    Ending ending;
    std::string output;
};
Finished run_command(const Lines& command, const Limits& limits = {});
