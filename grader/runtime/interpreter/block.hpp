// Runs one block of a launch, a warp at a time.
#pragma once

#include "grader/runtime/interpreter/traffic.hpp"

namespace interpreter {

struct GridLaunch {
    Module& module;
    const Function& kernel;
    Extent grid, block;
    std::size_t dynamic_shared_bytes;
    std::vector<char> parameters;
    std::size_t l1_bytes;  // each block's share of the L1 cache
};

// Lanes of a warp that run the same basic block next. A warp that has diverged has several groups.
struct Group {
    int basic_block;
    Mask lanes;
};

// One call of a function by one warp.
struct Frame {
    Frame(const Function& called, Mask lanes, std::size_t local_start);

    const Function& function;
    std::size_t start;  // in each lane's local memory
    std::vector<Lanes> registers;
    std::vector<double> ready;            // the cycle at which each register's value arrives
    std::vector<Group> running, waiting;  // waiting at a barrier
};

struct Warp {
    int number;
    Mask lanes;
    Frame frame;
    std::array<std::vector<char>, WARP_LANES> local{};
    std::array<int, WARP_LANES> diverged_at{};  // the branch at which each lane last diverged
    double clock = 0;                           // in cycles
    double issued = 0;                          // machine instructions that the clock does not include yet
    double last_start = 0;                      // the cycle at which the latest instruction had its inputs
};

class BlockRun {
public:
    BlockRun(const GridLaunch& launch, Extent index);

    // Runs about this many warp instructions. Returns true when the block has ended. Throws Stop.
    bool advance(double instructions);

    double steps() const { return steps_; }
    double accesses() const { return accesses_; }  // to memory, counted for each lane
    double cycles() const;

    // The student's line of the innermost loop that is running.
    Place place() const { return place_; }

    std::vector<Tally> tallies;  // by the instruction's index
    Traffic traffic;

private:
    void start_frame(const Warp& warp, Frame& frame) const;
    void run(Warp& warp, Frame& frame, double until);
    void run_basic_block(Warp& warp, Frame& frame, Group group);
    void call(Warp& warp, Frame& frame, const Instruction& instruction, Mask active);
    void release_barrier();

    // access.cpp. Returns the cycles until the result.
    int access(Warp& warp, Frame& frame, const Instruction& instruction, Mask active);
    char* locate(Warp& warp, int lane, Space space, Word address, int bytes, Allocation& allocation);
    int count(Warp& warp, const Instruction& instruction, Space space, const WarpRequest& request,
              const Allocation& allocation);

    const GridLaunch& launch_;
    Extent index_;
    std::vector<char> static_shared_, dynamic_shared_, parameters_;
    std::vector<Warp> warps_;
    double steps_ = 0, accesses_ = 0;
    int call_depth_ = 0;
    Place place_;
};

// A generic address of shared, local or constant memory has its space in the top byte.
constexpr int SPACE_SHIFT = 56;

}  // namespace interpreter
