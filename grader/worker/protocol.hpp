// What the grader and a worker say to each other over a socket. Both are built by one Makefile for one
// machine, so plain structures travel as they are.
//
//   grader: Request, then the input's bytes unless `reuse_input`
//   worker: the output as a list of bytes, Summary, then lists of Activity, Launch, ReportedTime and char
//
// A list is a 64-bit count followed by its items.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

enum class SampleType { Byte, Float };

struct Shape {
    int width = 0, height = 0, channels = 1;
    SampleType type = SampleType::Byte;

    std::size_t row_samples() const { return static_cast<std::size_t>(width) * channels; }
    std::size_t samples() const { return row_samples() * height; }
    std::size_t sample_bytes() const { return type == SampleType::Float ? sizeof(float) : 1; }
    std::size_t bytes() const { return samples() * sample_bytes(); }
};

// The arguments of the student's function besides its arrays. Each exercise uses those that it needs.
struct Arguments {
    int radius = 0;
    int operation = 0;
    float amount = 0, threshold = 0;
};

// The first five are the steps that report_time knows.
enum Step { Context, Allocation, Upload, Kernel, Download, DeviceCopy, Fill, NoStep };
constexpr std::array<const char*, NoStep> STEP_NAMES = {"context",  "allocation",  "upload", "kernel",
                                                        "download", "device copy", "memset"};

// Fresh memory is filled with these, so that what was never written can be told apart.
constexpr unsigned char HOST_POISON = 0xDB;
constexpr unsigned char DEVICE_POISON = 0xCD;

struct CallOptions {
    bool trace = true;
    bool poison = true;
    bool audit = false;  // look for the result among the bytes that were uploaded
    bool suppress_launches = false;
    bool reuse_input = false;
    bool want_output = true;
    Step failing_step = NoStep;  // call number `failing_call` of this step works, but returns an error
    int failing_call = 0;
    int thread_order = 0;  // on the emulator: forward, reverse, shuffled
};
constexpr int THREAD_ORDERS = 3;

struct Request {
    Shape input, output;
    Arguments arguments;
    CallOptions options;
};

enum class Outcome : int { Returned, NotWritten, Threw, ThrewCudaError, LeftCudaError };

struct Summary {
    Outcome outcome = Outcome::Returned;
    int machine_is_to_blame = 0;
    int input_changed = 0, output_resized = 0, result_was_uploaded = 0, failure_injected = 0,
        trace_incomplete = 0;
    double call_ms = 0;
    std::array<double, NoStep> host_ms{};  // spent inside the CUDA calls of each step
    std::array<int, NoStep> calls{};
    std::uint64_t live_bytes = 0, peak_bytes = 0;  // of device memory
};

using Extent = std::array<unsigned, 3>;

// Something that the device did, by its own clock.
struct Activity {
    Step step = NoStep;
    std::uint64_t start_ns = 0, end_ns = 0;
    std::uint64_t bytes = 0;  // moved, or for a kernel its shared memory
    Extent grid{}, block{};
    int registers = 0;
    char name[160] = {};
    int is_pageable = 0;  // the host's end of a copy
};

// A launch that CUDA refused.
struct Launch {
    Extent grid{}, block{};
    std::uint64_t shared_bytes = 0;
    char error[96] = {};
};

struct ReportedTime {
    double ms = 0;
    char step[48] = {};
};

constexpr std::size_t MAX_LIST_ITEMS = 200000;
