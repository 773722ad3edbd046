#include "grader/runtime/interpreter/block.hpp"

#include <utility>

#include "grader/runtime/interpreter/access.hpp"

namespace interpreter {
namespace {

// The instructions that one warp runs before the next takes over. A block's warps stay close together, as on
// a GPU, so that each finds in the L1 cache what the others have just loaded.
constexpr double TIME_SLICE = 500;
constexpr double MOST_IN_A_CALL = 3e7;  // warp instructions
constexpr int DEEPEST_CALL = 64;
constexpr double ISSUE_CYCLES = 1.5, BRANCH_CYCLES = 12;
// Operations a cycle, for a warp that shares its tensor core with another.
constexpr double TENSOR_RATE = 256;
constexpr int PATIENT_POLLS = 4;  // after these, a warp is taken to wait for another thread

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
    : tallies(launch.is_counted ? launch.module.instructions.size() : 0),
      traffic(launch.is_counted ? launch.l1_bytes : 0),
      launch_(launch),
      index_(index),
      shared_(launch.module.shared_slots.size()),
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
    fill("%total_smem_size", [&](int) { return launch_.dynamic_shared_bytes + launch_.kernel.shared_bytes; });
    // Where cooperative groups keep the barrier of the whole grid.
    static const auto WORKSPACE = reinterpret_cast<Word>(allocate(LINE_BYTES));
    fill("%envreg1", [&](int) { return launch_.is_cooperative ? WORKSPACE >> 32 : 0; });
    fill("%envreg2", [&](int) { return launch_.is_cooperative ? WORKSPACE : 0; });
}

double BlockRun::cycles() const {
    double longest = 0;
    for (const Warp& warp : warps_) longest = std::max(longest, warp.clock);
    return longest;
}

bool BlockRun::advance(double instructions) {
    is_waiting_ = false;
    for (const double until = steps_ + instructions; steps_ < until && !is_waiting_;) {
        const std::uint64_t earlier_changes = changes_;
        for (std::size_t i = 0; i < warps_.size(); ++i) {
            Warp& warp = warps_[launch_.reverses_warps ? warps_.size() - 1 - i : i];
            run(warp, warp.frame, steps_ + TIME_SLICE);
        }
        bool any_runs = false, any_works = false, any_waits = false;
        for (const Warp& warp : warps_) {
            any_runs |= !warp.frame.running.empty();
            any_works |= !warp.frame.running.empty() && warp.idle_polls <= PATIENT_POLLS;
            any_waits |= !warp.frame.waiting.empty();
        }
        if (!any_runs && !any_waits) return true;
        if (!any_runs) release_whole_block();
        is_waiting_ = any_runs && !any_works && changes_ == earlier_changes;
    }
    return false;
}

// The lowest rank runs first. While that group only polls, as for a lock, the next one may go as far as it
// can without the rest of its warp.
void BlockRun::run(Warp& warp, Frame& frame, double until) {
    std::vector<Group>& groups = frame.running;
    const auto block_of = [&](const Group& group) -> const BasicBlock& {
        return frame.function.basic_blocks[group.basic_block];
    };
    const auto take = [&](std::vector<Group>::iterator one) {
        const Group group = std::exchange(*one, groups.back());
        groups.pop_back();
        run_basic_block(warp, frame, group);
    };
    const auto ranks_lower = [&](const Group& a, const Group& b) {
        return block_of(a).rank < block_of(b).rank;
    };
    while (!groups.empty() && steps_ < until) {
        const int earlier_polls = warp.idle_polls;
        take(std::min_element(groups.begin(), groups.end(), ranks_lower));
        if (warp.idle_polls <= std::max(earlier_polls, PATIENT_POLLS)) continue;
        std::sort(groups.begin(), groups.end(), ranks_lower);
        const auto other = std::find_if(groups.begin() + (groups.empty() ? 0 : 1), groups.end(),
                                        [&](const Group& group) { return !block_of(group).needs_its_warp; });
        if (other != groups.end()) {
            take(other);
        } else if (call_depth_ == 0) {
            return;
        }
    }
}

// Returns the cycles until the result.
inline int BlockRun::execute(Warp& warp, Frame& frame, const Instruction& instruction, Mask active) {
    try {
        if (instruction.action == Instruction::Compute) instruction.operation(frame.registers.data(), active);
        if (instruction.action == Instruction::Call) call(warp, frame, instruction, active);
        if (instruction.action != Instruction::Access) return instruction.latency;
        accesses_ += __builtin_popcount(active);
        return instruction.perform({*this, warp, frame.registers.data(), instruction, active});
    } catch (Stop& stop) {
        if (stop.place.line == 0) stop.place = instruction.place;
        throw;
    }
}

// The clock assumes that, between two branches that ptxas keeps, each instruction starts as soon as its
// inputs are ready.
void BlockRun::run_basic_block(Warp& warp, Frame& frame, Group group) {
    const BasicBlock& basic_block = frame.function.basic_blocks[group.basic_block];
    const int lanes = __builtin_popcount(group.lanes);
    warp.issued += basic_block.issue + basic_block.tensor / TENSOR_RATE / ISSUE_CYCLES;
    if (frame.function.clock_register >= 0) {
        frame.registers[frame.function.clock_register].fill(static_cast<Word>(warp.clock));
    }
    Mask active = 0;
    for (int at = basic_block.first; at < basic_block.end; ++at) {
        const Instruction& instruction = frame.function.code[at];
        active = guarded(frame, instruction, group.lanes);
        const int latency = active != 0 ? execute(warp, frame, instruction, active) : instruction.latency;
        if (!launch_.is_counted) continue;
        double start = warp.clock;
        for (const int input : instruction.reads) start = std::max(start, frame.ready[input]);
        for (const int output : instruction.writes) frame.ready[output] = start + latency;
        if (instruction.site.cost.issue > 0) warp.last_start = std::max(warp.last_start, start);
        Tally& tally = tallies[instruction.index];
        tally.runs += 1;
        tally.lanes += lanes;
        tally.latency += latency;
    }
    steps_ += basic_block.steps;
    for_lanes(launch_.is_counted ? warp.lanes & ~group.lanes : 0,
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
        add_to_group(frame.running, basic_block.next, group.lanes & ~active);
        if (active != 0) arrive(warp, frame, last, {group.basic_block, active});
        return;
    }
    add_to_group(frame.running, basic_block.jump, leaving);
    add_to_group(frame.running, basic_block.next, group.lanes & ~leaving);
}

void BlockRun::call(Warp& warp, Frame& frame, const Instruction& instruction, Mask active) {
    if (instruction.address < 0) return call(warp, frame, instruction, active, instruction.target);
    std::map<Word, Mask> callers;
    for_lanes(active,
              [&](int lane) { callers[frame.registers[instruction.address][lane]] |= Mask{1} << lane; });
    for (const auto& [pointer, lanes] : callers) {
        if (pointer == 0 || pointer >= launch_.module.function_names.size()) {
            throw Stop{Finding::MemoryError,
                       "a thread calls through a pointer that leads to no __device__ function"};
        }
        call(warp, frame, instruction, lanes, launch_.module.function_names[pointer]);
    }
}

void BlockRun::call(Warp& warp, Frame& frame, const Instruction& instruction, Mask active,
                    const std::string& name) {
    const auto found = launch_.module.functions.find(name);
    if (found == launch_.module.functions.end()) {
        if (call_system({*this, warp, frame.registers.data(), instruction, active}, name)) return;
        throw Stop{Finding::EmulatorLimit, "a kernel's call of " + name};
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
