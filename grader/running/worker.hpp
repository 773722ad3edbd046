// The grader's handle on a worker process, which it starts on demand and again after any mishap.
#pragma once

#include <initializer_list>
#include <memory>

#include "grader/core/exercise.hpp"
#include "grader/process/process.hpp"

struct Reply {
    Fault fault;  // why the call returned no result
    bool worker_ended = false;
    Summary summary;
    Arrays outputs;
    std::vector<Activity> activities;
    std::vector<Launch> refused_launches;
    std::vector<ReportedTime> reported_times;
    std::vector<Finding> findings;  // of the emulator, and the shapes of the launches
    std::string printed;
    std::string profile;  // from the PTX interpreter

    bool returned() const { return !fault; }
    bool not_written() const { return fault.cause == Cause::NotWritten; }
    bool hit_a_limit() const { return fault.cause >= Cause::TimeLimit && fault.cause <= Cause::OutputLimit; }

    // The first of its findings of this kind, if any.
    const Finding* find(Finding::Kind kind) const;

    // For how long the device was busy with at least one of these steps, on any stream.
    double busy_ms(std::initializer_list<Step> steps) const;
    double kernel_ms() const { return busy_ms({Kernel, DeviceCopy, Fill}); }

    std::uint64_t bytes_moved(Step step) const;
    std::size_t kernel_count() const;  // in the trace
    bool has_launched() const;         // which needs no trace

    // Why the trace does not tell what the GPU did, or when.
    Fault trace_fault() const;
    void require_trace() const;  // throws Unmeasurable

    const Activity* longest_kernel() const;
};

// "sobel" from "void ns::sobel<4>(int)".
std::string plain_kernel_name(const Activity& kernel);

// The bytes that a worker reads for one call.
std::string spell_request(const Job& job, const CallOptions& options);

class Worker {
public:
    // `subject` is what faults are said of, such as the student's function.
    Worker(std::string subject, Lines command, const Limits& limits)
        : subject_(std::move(subject)), command_(std::move(command)), limits_(limits) {}

    // Throws MachineFault for what cannot be the doing of the code in the worker. `seconds` replaces the time
    // limit.
    Reply call(const Job& job, const CallOptions& options = {}, std::optional<double> seconds = {});

    // The same in three parts, of which only `run` uses the GPU. So two workers can move their data at once.
    void load(const Job& job, CallOptions options);
    void run();
    Reply collect(const Job& job);

    // The next call gets a new process.
    void reset() { process_.reset(); }

    // Lets the process end by itself, and returns what it printed meanwhile.
    Finished finish();

    // What the first call paid for the context.
    double context_ms() const { return context_ms_; }

private:
    void start();
    void send(const Job& job, const CallOptions& options, double seconds);
    bool receive_rest(const Job& job, Reply& reply, std::string& message);

    std::string subject_;
    Lines command_;
    Limits limits_;
    std::shared_ptr<Process> process_;
    double context_ms_ = 0;

    struct {
        CallOptions options;
        Limits limits;
        std::vector<Finding> findings;
        bool is_alive = false;
    } call_;  // the one under way
};
