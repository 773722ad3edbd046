// The grader's handle on a worker process, which it starts on demand and again after any mishap.
#pragma once

#include <initializer_list>
#include <memory>

#include "grader/core/exercise.hpp"
#include "grader/process/process.hpp"

struct Reply {
    std::optional<Ending> ending;  // set when the worker died or was stopped
    Summary summary;
    Arrays outputs;
    std::vector<Activity> activities;
    std::vector<Launch> refused_launches;
    std::vector<ReportedTime> reported_times;
    std::string message;  // of the exception
    std::string printed;

    bool returned() const {
        return !ending && summary.outcome == Outcome::Returned && summary.output_resized == 0;
    }
    bool not_written() const { return !ending && summary.outcome == Outcome::NotWritten; }
    bool hit_a_limit() const { return ending && ending->kind > Ending::Signalled; }

    // For how long the device was busy with at least one of these steps, on any stream.
    double busy_ms(std::initializer_list<Step> steps) const;
    double kernel_ms() const { return busy_ms({Kernel, DeviceCopy, Fill}); }

    std::uint64_t bytes_moved(Step step) const;
    std::size_t kernel_count() const;
    const Activity* longest_kernel() const;
};

// "sobel" from "void ns::sobel<4>(int)".
std::string plain_kernel_name(const Activity& kernel);

class Worker {
public:
    Worker(Lines command, const Limits& limits) : command_(std::move(command)), limits_(limits) {}

    Reply call(const Job& job, const CallOptions& options = {});

    // The next call gets a new process.
    void reset() { process_.reset(); }

    // Lets the process end by itself, and returns what it printed meanwhile.
    Finished finish();

    // Why a call did not return a result, as a sentence about `function`.
    std::string explain(const Reply& reply, const std::string& function) const;

private:
    bool exchange(const Job& job, const CallOptions& options, Reply& reply);

    Lines command_;
    Limits limits_;
    std::unique_ptr<Process> process_;
};
