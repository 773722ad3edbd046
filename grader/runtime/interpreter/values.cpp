#include "grader/runtime/interpreter/values.hpp"

#include <set>

namespace interpreter {
namespace {

constexpr int WIDEST = 16;

std::vector<const Instruction*> only_instruction(const Function& function,
                                                 std::vector<int> Instruction::* list) {
    std::vector<const Instruction*> only(function.registers.size());
    std::vector<int> counts(only.size());
    for (const Instruction& instruction : function.code) {
        for (const int index : instruction.*list) only[index] = ++counts[index] == 1 ? &instruction : nullptr;
    }
    return only;
}

// Marks whatever depends on a marked register, or is written by an instruction that `starts` it.
template <typename Starts>
void spread(const Function& function, std::vector<bool>& marked, Starts starts) {
    for (bool changed = true; changed;) {
        changed = false;
        for (const Instruction& instruction : function.code) {
            const auto is_marked = [&](int index) { return marked[index]; };
            if (std::all_of(instruction.writes.begin(), instruction.writes.end(), is_marked)) continue;
            if (!starts(instruction) &&
                std::none_of(instruction.reads.begin(), instruction.reads.end(), is_marked)) {
                continue;
            }
            for (const int index : instruction.writes) marked[index] = changed = true;
        }
    }
}

int alignment_of(const Instruction& in, const Function& function, const std::vector<int>& alignment) {
    if (in.action != Instruction::Compute || in.operands.size() < 2 || in.type().kind == 'f' ||
        in.has("hi")) {
        return 1;
    }
    const auto of = [&](std::size_t operand) {
        return in.operands.at(operand).size() == 1 ? alignment[in.operands[operand][0]] : 1;
    };
    if (in.is({"mov", "cvta"})) return of(1);
    if (in.is({"add", "sub", "or", "selp"})) return std::min(of(1), of(2));
    if (in.name == "and") return std::max(of(1), of(2));
    if (in.name == "mul") return std::min(of(1) * of(2), WIDEST);
    if (in.name == "mad") return std::min(of(1) * of(2), of(3));
    if (in.name != "shl") return 1;
    const auto shift = function.constants.find(in.operands.at(2)[0]);
    return std::min(of(1) << (shift == function.constants.end() ? 0 : std::min<Word>(shift->second, 4)),
                    WIDEST);
}

std::vector<int> find_alignments(const Function& function) {
    std::vector<int> alignment(function.registers.size(), 1);
    for (const auto& [index, value] : function.constants) {
        alignment[index] = 1 << __builtin_ctzll(value | WIDEST);
    }
    for (const Instruction& instruction : function.code) {
        for (const int index : instruction.writes) alignment[index] = WIDEST;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (const Instruction& instruction : function.code) {
            const int own = alignment_of(instruction, function, alignment);
            for (const int index : instruction.writes) {
                changed |= own < alignment[index];
                alignment[index] = std::min(alignment[index], own);
            }
        }
    }
    return alignment;
}

// Follows both sides of a branch, as the interpreter does, until they reconverge.
void mark_divergent(const Function& function, const BasicBlock& branch, std::vector<bool>& may_be_divergent) {
    std::set<std::pair<int, int>> front;  // rank and basic block
    std::set<int> seen;
    bool some_have_left = false;
    const auto follow = [&](const BasicBlock& from) {
        some_have_left |= function.code[from.end - 1].action == Instruction::Return;
        for (const int to : {from.jump, from.next}) {
            if (to >= 0 && seen.count(to) == 0) front.emplace(function.basic_blocks[to].rank, to);
        }
    };
    for (follow(branch); front.size() > (some_have_left ? 0U : 1U);) {
        const int basic_block = front.extract(front.begin()).value().second;
        seen.insert(basic_block);
        may_be_divergent[basic_block] = true;
        follow(function.basic_blocks[basic_block]);
    }
}

}  // namespace

Values::Values(const Function& function)
    : source(only_instruction(function, &Instruction::writes)),
      user(only_instruction(function, &Instruction::reads)),
      is_data(source.size()),
      varies(source.size()),
      alignment(find_alignments(function)),
      may_be_divergent(function.basic_blocks.size()) {
    const auto loads = [&](const Instruction& in) {
        return in.action == Instruction::Access && (in.space != Space::Parameter || !function.is_kernel);
    };
    spread(function, is_data, loads);
    for (const auto& [name, index] : function.registers) {
        varies[index] = starts_with(name, "%tid") || starts_with(name, "%lane");
    }
    spread(function, varies, [&](const Instruction& in) { return loads(in) && in.space != Space::Constant; });
    for (const BasicBlock& basic_block : function.basic_blocks) {
        const Instruction& last = function.code[basic_block.end - 1];
        const bool branches = last.action == Instruction::Jump || last.action == Instruction::Return;
        if (branches && last.guard >= 0 && varies[last.guard]) {
            mark_divergent(function, basic_block, may_be_divergent);
        }
    }
}

}  // namespace interpreter
