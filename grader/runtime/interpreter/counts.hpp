// What the PTX interpreter counts. It runs in a worker, in place of the GPU, and sends these structs to the
// grader byte for byte.
#pragma once

#include <algorithm>

#include "grader/core/protocol.hpp"

constexpr int WARP_LANES = 32;
constexpr int SECTOR_BYTES = 32, LINE_BYTES = 128;
constexpr int ATOMIC_UNIT_BYTES = 256;  // so many neighbouring bytes share one atomic unit of the L2 cache
constexpr int BANKS = 32, BANK_BYTES = 4;

// The interpreter's limit where blocks do end, but are too many for the call's budget of instructions.
constexpr const char* OVER_BUDGET = "so many blocks";

// What an SM of the GPU has room for.
struct Resources {
    int capability = 0;  // 70 for a V100
    int sms = 0, most_warps = 0, most_blocks = 0;
    int shared_bytes = 0, l1_bytes = 0, l2_bytes = 0;
};

struct Residency {
    enum Limit { Warps, Blocks, Registers, SharedMemory };
    int blocks;  // on an SM at once
    Limit limit;
};

inline Residency residency(const Resources& gpu, int threads, int registers, int shared_bytes) {
    constexpr int REGISTERS_OF_A_QUARTER = 16384, REGISTER_UNIT = 256, SHARED_UNIT = 128,
                  RESERVED_FROM_SM_80 = 1024;
    const auto round_up = [](int value, int unit) { return (std::max(value, 1) + unit - 1) / unit * unit; };
    const int warps = round_up(threads, WARP_LANES) / WARP_LANES;
    const int fitting[] = {
        gpu.most_warps / warps, gpu.most_blocks,
        4 * (REGISTERS_OF_A_QUARTER / round_up(registers * WARP_LANES, REGISTER_UNIT)) / warps,
        gpu.shared_bytes /
            round_up(shared_bytes + (gpu.capability >= 80 ? RESERVED_FROM_SM_80 : 0), SHARED_UNIT)};
    const int* least = std::min_element(std::begin(fitting), std::end(fitting));
    return {*least, static_cast<Residency::Limit>(least - fitting)};
}

enum class Kind : int {
    Integer,
    Float,
    Double,
    Compare,
    Branch,
    Convert,
    Divide,   // also square roots and remainders: each takes many machine instructions
    Special,  // on the special function unit
    Tensor,
    Shuffle,
    Barrier,
    GlobalLoad,
    GlobalStore,
    GlobalAtomic,
    SharedLoad,
    SharedStore,
    SharedAtomic,
    Local,
    Constant,
};
constexpr int KINDS = static_cast<int>(Kind::Constant) + 1;

// The machine instructions that one PTX instruction becomes, and how many of them go to each of the SM's
// units. `issue` counts all of them; `single` and `twice` are single and double precision.
struct Cost {
    float issue = 0, integer = 0, single = 0, twice = 0, special = 0, constant = 0;
    float from_integer = 0;  // conversions to float, which only newer GPUs do at a high rate
    float operations = 0;    // as a roofline counts them: two for a multiply-add
    float tensor = 0;        // the whole warp's operations on the tensor cores, as if in half precision
};

// Sums over every time that a warp ran one instruction.
struct Tally {
    double runs = 0, lanes = 0;
    double requests = 0, bytes = 0;
    double sectors = 0, ideal_sectors = 0, wavefronts = 0, ideal_wavefronts = 0;
    double l2_sectors = 0;  // that the L1 cache could not serve
    double l2_turns = 0;    // the L2 cache's time for those: two turns to load a line, and more to store one
    double turns = 0;       // serial steps in the constant cache or an atomic unit
    double swap_loads = 0;  // by the compare-and-swap loop of a float atomic on shared memory
    double idle = 0;        // of a divergent branch: lanes left inactive, summed over machine instructions
    double latency = 0;     // cycles until the result
    double spare_runs = 0;  // in blocks that wrote nothing to global memory

    void add(const Tally& other, double weight) {
        for (double Tally::* field :
             {&Tally::runs, &Tally::lanes, &Tally::requests, &Tally::bytes, &Tally::sectors,
              &Tally::ideal_sectors, &Tally::wavefronts, &Tally::ideal_wavefronts, &Tally::l2_sectors,
              &Tally::l2_turns, &Tally::turns, &Tally::swap_loads, &Tally::idle, &Tally::latency,
              &Tally::spare_runs}) {
            this->*field += weight * other.*field;
        }
    }
};

// One warp's addresses in the costliest execution of an access, from the start of the lowest cache line.
struct Example {
    double waste = 0;
    std::uint32_t lanes = 0, bytes = 0;
    std::array<std::uint64_t, WARP_LANES> offsets{};
};

struct Place {
    int file = 0, line = 0;  // the file is an index into the student's sources; line 0 is none of theirs
};

// One instruction of one kernel.
struct Site {
    int kernel = 0;
    Place place;
    Kind kind = Kind::Integer;
    Cost cost;
    bool in_a_loop = false;
    bool is_overhead = false;  // it works on indices and counters, not on loaded data
    bool ends_a_loop = false;
    float repeat_turns = 1;  // of an atomic: what each further lane at the same address costs
    Tally tally;
    Example example;
};

// All the launches of one kernel in one shape. The sums are scaled up from the blocks that were run.
struct KernelCounts {
    char name[160] = {};
    Extent grid{}, block{};
    int launches = 0;
    int registers = 0, shared_bytes = 0, stack_bytes = 0, spill_bytes = 0;
    double blocks_run = 0;
    double block_cycles = 0, longest_block_cycles = 0;  // if a block had an SM to itself
    double dram_bytes = 0;
    double local_bytes = 0;    // that one block really uses
    double hottest_turns = 0;  // serial atomic steps on the most contended ATOMIC_UNIT_BYTES
    double static_instructions = 0;
};

// One call of CUDA's runtime. A list of them, in the order of the calls, tells what may overlap on a GPU.
struct HostCall {
    enum Kind {
        Allocate,
        AllocatePinned,
        Pin,  // cudaHostRegister
        Free,
        Upload,
        Download,
        DeviceCopy,
        Fill,
        Launch,
        RecordEvent,
        WaitForEvent,  // the stream waits; in those that follow, the host does
        SynchroniseEvent,
        SynchroniseStream,
        SynchroniseDevice,
    } kind = Allocate;
    int stream = 0;  // 0 is the default stream
    std::uint64_t bytes = 0;
    int number = 0;  // of the event, or for a launch the index of its KernelCounts
    bool is_async = false, is_pageable = false;  // of a copy
};
