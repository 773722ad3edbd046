#include "grader/runtime/interpreter/block.hpp"

#include <utility>

#include "grader/runtime/interpreter/lanewise.hpp"

namespace interpreter {
namespace {

// The instructions that one warp runs before the next takes over. A block's warps stay close together, as on
// a GPU, so that each finds in the L1 cache what the others have just loaded.
constexpr double TIME_SLICE = 500;
constexpr double MOST_IN_A_CALL = 3e7;  // warp instructions
constexpr int DEEPEST_CALL = 64;
constexpr double ISSUE_CYCLES = 1.5, BRANCH_CYCLES = 12, BARRIER_CYCLES = 30;

void add_to_group(std::vector<Group>& groups, int basic_block, Mask lanes) {
    if (basic_block < 0 || lanes == 0) return;
    for (Group& group : groups) {
        if (group.basic_block != basic_block) continue;
        group.lanes |= lanes;
        return;
    }
    groups.push_back({basic_block, lanes});
}

Mask guarded(const Frame& frame, const Instruction& instruction, Mask lanes) {
    if (instruction.guard < 0) return lanes;
    Mask set = 0;
    const Lanes& guard = frame.registers[instruction.guard];
    for (int lane = 0; lane < WARP_LANES; ++lane) set |= static_cast<Mask>(guard[lane] & 1) << lane;
    return lanes & (instruction.guard_is_negated ? ~set : set);
}

}  // namespace

Frame::Frame(const Function& called, Mask lanes, std::size_t local_start)
    : function(called), start(local_start), registers(called.registers.size() + 1), ready(registers.size()) {
    for (const auto& [index, value] : function.constants) registers[index].fill(value);
    for (const int index : function.frame_addresses) {
        registers[index].fill(function.constants.at(index) + start);
    }
    if (!function.basic_blocks.empty()) running.push_back({0, lanes});
}

BlockRun::BlockRun(const GridLaunch& launch, Extent index)
    : tallies(launch.module.instructions.size()),
      traffic(launch.l1_bytes),
      launch_(launch),
      index_(index),
      static_shared_(launch.module.static_shared_bytes),
      dynamic_shared_(launch.dynamic_shared_bytes),
      parameters_(launch.parameters) {
    const int threads = static_cast<int>(launch.block[0] * launch.block[1] * launch.block[2]);
    for (int first = 0; first < threads; first += WARP_LANES) {
        const Mask lanes = ALL_LANES >> std::max(first + WARP_LANES - threads, 0);
        Warp& warp = warps_.emplace_back(Warp{first / WARP_LANES, lanes, Frame(launch.kernel, lanes, 0)});
        warp.diverged_at.fill(launch.kernel.code.empty() ? 0 : launch.kernel.code[0].index);
        for (std::vector<char>& memory : warp.local) memory.resize(launch.kernel.frame_bytes);
        start_frame(warp, warp.frame);
    }
}

// Fills the special registers that the function reads.
void BlockRun::start_frame(const Warp& warp, Frame& frame) const {
    const auto fill = [&](const std::string& name, auto value_of) {
        const auto found = frame.function.registers.find(name);
        for (int lane = 0; lane < WARP_LANES && found != frame.function.registers.end(); ++lane) {
            frame.registers[found->second][lane] = value_of(lane);
        }
    };
    const Extent& block = launch_.block;
    for (unsigned axis = 0, stride = 1; axis < 3; stride *= block[axis++]) {
        const std::string letter = {'.', "xyz"[axis]};
        fill("%tid" + letter,
             [&](int lane) { return (warp.number * WARP_LANES + lane) / stride % block[axis]; });
        fill("%ntid" + letter, [&](int) { return block[axis]; });
        fill("%ctaid" + letter, [&](int) { return index_[axis]; });
        fill("%nctaid" + letter, [&](int) { return launch_.grid[axis]; });
    }
    fill("WARP_SZ", [](int) { return WARP_LANES; });
    fill("%laneid", [](int lane) { return lane; });
    fill("%warpid", [&](int) { return warp.number; });
    fill("%lanemask_eq", [](int lane) { return Word{1} << lane; });
    fill("%lanemask_lt", [](int lane) { return (Word{1} << lane) - 1; });
    fill("%lanemask_le", [](int lane) { return (Word{2} << lane) - 1; });
    fill("%lanemask_gt", [](int lane) { return ~((Word{2} << lane) - 1); });
    fill("%lanemask_ge", [](int lane) { return ~((Word{1} << lane) - 1); });
    fill("%dynamic_smem_size", [&](int) { return launch_.dynamic_shared_bytes; });
}

double BlockRun::cycles() const {
    double longest = 0;
    for (const Warp& warp : warps_) longest = std::max(longest, warp.clock);
    return longest;
}

bool BlockRun::advance(double instructions) {
    for (const double until = steps_ + instructions; steps_ < until;) {
        bool any_runs = false, any_waits = false;
        for (Warp& warp : warps_) {
            run(warp, warp.frame, steps_ + TIME_SLICE);
            any_runs |= !warp.frame.running.empty();
            any_waits |= !warp.frame.waiting.empty();
        }
        if (!any_runs && !any_waits) return true;
        if (!any_runs) release_barrier();
    }
    return false;
}

// As on the GPU, a barrier does not wait for threads that have ended.
void BlockRun::release_barrier() {
    const auto for_votes = [&](auto visit) {
        for (Warp& warp : warps_) {
            for (const Group& group : warp.frame.waiting) {
                const Instruction& barrier =
                    launch_.kernel.code[launch_.kernel.basic_blocks[group.basic_block].end - 1];
                if (barrier.has("red")) {
                    for_lanes(group.lanes, [&](int lane) { visit(barrier, warp.frame.registers, lane); });
                }
            }
        }
    };
    Word yes = 0, all = 0;
    for_votes([&](const Instruction& barrier, std::vector<Lanes>& registers, int lane) {
        yes += (registers[barrier.operands.back()[0]][lane] & 1) ^ (barrier.has("negated") ? 1 : 0);
        ++all;
    });
    for_votes([&](const Instruction& barrier, std::vector<Lanes>& registers, int lane) {
        registers[barrier.operands[0][0]][lane] =
            barrier.has("popc") ? yes : Word{barrier.has("and") ? yes == all : yes > 0};
    });
    const double now = cycles() + BARRIER_CYCLES;
    for (Warp& warp : warps_) {
        for (const Group& group : std::exchange(warp.frame.waiting, {})) {
            add_to_group(warp.frame.running, launch_.kernel.basic_blocks[group.basic_block].next,
                         group.lanes);
        }
        warp.clock = now;
    }
}

void BlockRun::run(Warp& warp, Frame& frame, double until) {
    std::vector<Group>& groups = frame.running;
    while (!groups.empty() && steps_ < until) {
        const auto first =
            std::min_element(groups.begin(), groups.end(), [&](const Group& a, const Group& b) {
                return frame.function.basic_blocks[a.basic_block].rank <
                       frame.function.basic_blocks[b.basic_block].rank;
            });
        const Group group = std::exchange(*first, groups.back());
        groups.pop_back();
        run_basic_block(warp, frame, group);
    }
}

// The clock assumes that, between two branches that ptxas keeps, each instruction starts as soon as its
// inputs are ready.
void BlockRun::run_basic_block(Warp& warp, Frame& frame, Group group) {
    const BasicBlock& basic_block = frame.function.basic_blocks[group.basic_block];
    const int lanes = __builtin_popcount(group.lanes);
    warp.issued += basic_block.issue;
    if (frame.function.clock_register >= 0) {
        frame.registers[frame.function.clock_register].fill(static_cast<Word>(warp.clock));
    }
    Mask active = 0;
    for (int at = basic_block.first; at < basic_block.end; ++at) {
        const Instruction& instruction = frame.function.code[at];
        active = guarded(frame, instruction, group.lanes);
        int latency = instruction.latency;
        try {
            if (active != 0 && instruction.action == Instruction::Compute) {
                instruction.operation(frame.registers.data(), active);
            }
            if (active != 0 && instruction.action == Instruction::Access) {
                latency = access(warp, frame, instruction, active);
                accesses_ += lanes;
            }
            if (active != 0 && instruction.action == Instruction::Call) {
                call(warp, frame, instruction, active);
            }
        } catch (Stop& stop) {
            if (stop.place.line == 0) stop.place = instruction.place;
            throw;
        }
        double start = warp.clock;
        for (const int input : instruction.reads) start = std::max(start, frame.ready[input]);
        for (const int output : instruction.writes) frame.ready[output] = start + latency;
        if (instruction.site.cost.issue > 0) warp.last_start = std::max(warp.last_start, start);
        Tally& tally = tallies[instruction.index];
        tally.runs += 1;
        tally.lanes += lanes;
        tally.latency += latency;
    }
    steps_ += basic_block.end - basic_block.first;
    for_lanes(warp.lanes & ~group.lanes,
              [&](int lane) { tallies[warp.diverged_at[lane]].idle += basic_block.issue; });

    const Instruction& last = frame.function.code[basic_block.end - 1];
    const Mask leaving = last.action == Instruction::Jump || last.action == Instruction::Return ? active : 0;
    if (!basic_block.is_predicated) {
        warp.clock = std::max(warp.clock + std::exchange(warp.issued, 0) * ISSUE_CYCLES, warp.last_start) +
                     (leaving != 0 ? BRANCH_CYCLES : 0);
    }
    if (last.site.ends_a_loop && leaving != 0 && last.place.line != 0) place_ = last.place;
    if (leaving != 0 && leaving != group.lanes) {
        for_lanes(group.lanes, [&](int lane) { warp.diverged_at[lane] = last.index; });
    }
    if (last.action == Instruction::Wait) {
        if (call_depth_ > 0) {
            throw Stop{Finding::EmulatorLimit, "a barrier in a function that was not inlined", last.place};
        }
        frame.waiting.push_back(group);
        return;
    }
    add_to_group(frame.running, basic_block.jump, leaving);
    add_to_group(frame.running, basic_block.next, group.lanes & ~leaving);
}

void BlockRun::call(Warp& warp, Frame& frame, const Instruction& instruction, Mask active) {
    if (instruction.target == "vprintf") return;
    if (instruction.target == "__assertfail") throw Stop{Finding::MemoryError, "an assertion fails"};
    const auto found = launch_.module.functions.find(instruction.target);
    if (found == launch_.module.functions.end()) {
        throw Stop{Finding::EmulatorLimit, instruction.target[0] == '%'
                                               ? "a call through a pointer"
                                               : "a kernel's call of " + instruction.target};
    }
    if (++call_depth_ > DEEPEST_CALL) {
        throw Stop{Finding::Endless, format("calls go more than %d deep", DEEPEST_CALL)};
    }

    constexpr std::size_t ALIGNMENT = 16;
    Frame callee(found->second, active,
                 (frame.start + frame.function.frame_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    start_frame(warp, callee);
    const auto copy = [&](const std::vector<int>& outer, const std::vector<Variable>& inner, bool inwards) {
        for_lanes(active, [&](int lane) {
            std::vector<char>& memory = warp.local[lane];
            memory.resize(std::max(memory.size(), callee.start + callee.function.frame_bytes));
            for (std::size_t i = 0; i < inner.size(); ++i) {
                char *outside = &memory.at(frame.registers[outer.at(i)][lane] - IN_FRAME),
                     *inside = &memory.at(callee.start + inner[i].address - IN_FRAME);
                std::memcpy(inwards ? inside : outside, inwards ? outside : inside, inner[i].bytes);
            }
        });
    };
    copy(instruction.operands.empty() ? std::vector<int>{} : instruction.operands.back(),
         callee.function.parameters, true);
    run(warp, callee, steps_ + MOST_IN_A_CALL);
    if (!callee.running.empty()) throw Stop{Finding::Endless, "a call does not come back", place_};
    if (instruction.has_result) copy(instruction.operands[0], callee.function.results, false);
    --call_depth_;
}

}  // namespace interpreter
