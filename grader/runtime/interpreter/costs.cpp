#include "grader/runtime/interpreter/costs.hpp"

#include <set>

#include "grader/runtime/interpreter/values.hpp"

namespace interpreter {
namespace {

constexpr int FIRST_WITH_UNIFORM_UNIT = 75, FIRST_WITHOUT_CONSTANT_OPERANDS = 90;
constexpr int SHORT = 5, DOUBLE_LATENCY = 10, SPECIAL_LATENCY = 20, SHUFFLE_LATENCY = 25;  // cycles
// ptxas predicates up to this many instructions instead of branching, and more to start their loads early.
constexpr int MOST_PREDICATED = 7, MOST_PREDICATED_WITH_LOADS = 20;
constexpr std::size_t PREDICATE_REGISTERS = 7;

// What one PTX instruction becomes in machine code.
struct Lowered {
    Kind kind;
    Cost cost;
    int latency;
};

// In the order of Cost: issue, integer, single, twice, special, constant, from_integer, operations, tensor.
constexpr Lowered FREE{Kind::Integer, {}, 0};

// ptxas moves about half of the additions and shifts to the multiplier, which is the float unit.
Lowered integer(float instructions) {
    return {Kind::Integer,
            {instructions, instructions / 2, instructions / 2, 0, 0, 0, 0, 1},
            static_cast<int>(SHORT * instructions)};
}

// These call a routine for their rare cases, so they are never predicated.
bool is_exact_division(const Instruction& in) {
    return in.is({"div", "rcp", "sqrt"}) && in.type().kind == 'f' && !in.has("approx") && !in.has("full");
}

bool skips_little(const Function& function, const BasicBlock& from) {
    if (from.jump < 0 || from.next < 0) return false;
    const BasicBlock& skipped = function.basic_blocks[from.next];
    const auto first = function.code.begin() + skipped.first, end = function.code.begin() + skipped.end;
    const bool loads = std::any_of(first, end, [](const Instruction& in) {
        return in.action == Instruction::Access && in.form == Instruction::Load && in.space == Space::Global;
    });
    return skipped.next == from.jump && std::none_of(first, end, is_exact_division) &&
           end - first <= (loads ? MOST_PREDICATED_WITH_LOADS : MOST_PREDICATED);
}

// The conditions that nvcc works out before a loop and branches on within it, if they are too many for the
// predicate registers. ptxas then keeps them in ordinary ones, and moves them to and fro.
std::set<int> spilled_predicates(const Function& function, const Values& values) {
    std::set<int> kept;
    std::vector<int> depths(function.code.size());
    for (const BasicBlock& basic_block : function.basic_blocks) {
        std::fill(depths.begin() + basic_block.first, depths.begin() + basic_block.end,
                  basic_block.loop_depth);
        const int guard = function.code[basic_block.end - 1].guard;
        if (guard < 0 || values.source[guard] == nullptr || !skips_little(function, basic_block)) continue;
        if (depths[values.source[guard] - function.code.data()] < basic_block.loop_depth) kept.insert(guard);
    }
    return kept.size() > PREDICATE_REGISTERS ? kept : std::set<int>();
}

// Guarded loads in a row, as in `inside ? image[i] : 0`, wait for memory together and not one by one.
void drop_short_branch(Function& function, BasicBlock& from) {
    if (!skips_little(function, from)) return;
    BasicBlock& skipped = function.basic_blocks[from.next];
    const Instruction::Action last = function.code[skipped.end - 1].action;
    if (last == Instruction::Compute || last == Instruction::Access) {
        from.is_predicated = skipped.is_predicated = true;
    }
}

class Lowering {
public:
    Lowering(const Function& function, int capability)
        : function_(function),
          values_(function),
          spilled_(spilled_predicates(function, values_)),
          capability_(capability) {}

    const Values& values() const { return values_; }

    Lowered lower(const Instruction& in, int basic_block) const {
        switch (in.action) {
        case Instruction::Access:
            return access(in, basic_block);
        case Instruction::Jump:
            return {Kind::Branch, branch(in, basic_block), 0};
        case Instruction::Wait:
            return {Kind::Barrier, {1, 0, 0, 0, 0, 1}, 0};
        case Instruction::Compute:
            return in.types.empty() ? FREE : compute(in);
        default:
            return {Kind::Branch, {in.action == Instruction::Call ? 4.0f : 1.0f}, 0};
        }
    }

    // ptxas lets one lane add for the warp where it knows that all have the same address, and shared memory
    // can count the lanes that add 1. The L2 cache takes longer over floats.
    float repeat_turns(const Instruction& in) const {
        constexpr float FOR_FLOATS = 2.4f;
        if (!in.is({"atom", "red"}) || in.action != Instruction::Access) return 1;
        if (in.type().kind == 'f') return FOR_FLOATS;
        const auto value = function_.constants.find(in.operands.back()[0]);
        const bool counts =
            in.space == Space::Shared && value != function_.constants.end() && value->second == 1;
        return in.has("add") && (counts || !values_.varies[in.address]) ? 0 : 1;
    }

private:
    bool is_constant(int index) const { return function_.constants.count(index) > 0; }
    bool feeds_only(const Instruction& in, const Lines& names) const {
        const Instruction* user = in.writes.size() == 1 ? values_.user[in.writes[0]] : nullptr;
        return user != nullptr && user->is(names);
    }
    bool comes_from(const Instruction& in, const Lines& names) const {
        return std::any_of(in.reads.begin(), in.reads.end(), [&](int index) {
            return values_.source[index] != nullptr && values_.source[index]->is(names);
        });
    }

    // A branch that may diverge costs two more instructions, for the lanes to reconverge.
    Cost branch(const Instruction& in, int basic_block) const {
        const BasicBlock& from = function_.basic_blocks[basic_block];
        if (in.guard < 0) return {0.3f};
        if (in.site.ends_a_loop || from.next < 0) return {1};
        if (spilled_.count(in.guard) > 0) return {4, 4};
        if (skips_little(function_, from)) return {};
        return {values_.varies[in.guard] ? 3.0f : values_.may_be_divergent[basic_block] ? 1.5f : 1.0f};
    }

    Lowered access(const Instruction& in, int basic_block) const {
        if (in.space == Space::Parameter ||
            (in.space == Space::Local && function_.is_kernel && function_.stack_bytes == 0)) {
            return FREE;
        }
        if (in.name == "mbarrier") return {Kind::Barrier, {1}, 0};
        if (in.name == "cp" && in.further_addresses.empty()) {
            return {Kind::Branch, {1}, 0};  // a commit or a wait
        }
        if (in.space != Space::Constant) {
            const bool loops =
                in.form == Instruction::Atomic && in.space == Space::Shared && in.type().kind == 'f';
            return {Kind::GlobalLoad, {loops ? 7.0f : 1.0f}, 0};  // BlockRun::count corrects the kind
        }
        const std::size_t double_words = (in.type().bits * in.operands[0].size() + 63) / 64;
        const auto instructions = static_cast<float>(double_words);
        if (is_constant(in.address)) {
            if (capability_ >= FIRST_WITHOUT_CONSTANT_OPERANDS && basic_block > 0 &&
                skips_little(function_, function_.basic_blocks[basic_block - 1])) {
                return {Kind::Constant, {instructions, 0, 0, 0, 0, instructions}, 0};
            }
            return {
                Kind::Constant, {capability_ >= FIRST_WITHOUT_CONSTANT_OPERANDS ? instructions / 4 : 0}, 0};
        }
        const bool is_uniform = capability_ >= FIRST_WITH_UNIFORM_UNIT && !values_.varies[in.address] &&
                                !values_.may_be_divergent[basic_block];
        return {Kind::Constant, {instructions, 0, 0, 0, 0, is_uniform ? 0 : instructions}, 0};
    }

    Lowered compute(const Instruction& in) const {
        const Type type = in.type();
        if (in.is({"shfl", "vote", "match", "redux"})) return {Kind::Shuffle, {1}, SHUFFLE_LATENCY};
        if (in.is({"mma", "wmma"})) return matrix_product(in);
        if (in.name == "mov") {
            return reads_a_special_register(in)
                       ? Lowered{Kind::Integer, {1, 0, 0, 0, 0, 0.5f}, SPECIAL_LATENCY}
                       : FREE;
        }
        if (in.name == "cvta") return FREE;
        if (in.name == "cvt") return conversion(in);
        if (type.kind == 'p') {
            return {Kind::Compare, {in.is({"and", "or"}) && comes_from(in, {"setp"}) ? 0.0f : 0.3f}, 0};
        }
        if (in.is({"setp", "set", "selp", "testp"})) {
            const float instructions = type.bits == 64 ? 2 : 1;
            return {Kind::Compare, {instructions, instructions}, SHORT};
        }
        return type.kind == 'f' || type.kind == 'h' ? real(in) : whole(in);
    }

    bool reads_a_special_register(const Instruction& in) const {
        for (const char* name :
             {"%tid.x", "%tid.y", "%tid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z", "%laneid"}) {
            const auto found = function_.registers.find(name);
            if (found != function_.registers.end() && in.reads[0] == found->second) return true;
        }
        return false;
    }

    // The machine's own instruction is 16x8x16 at most.
    static Lowered matrix_product(const Instruction& in) {
        constexpr float OF_AN_INSTRUCTION = 2 * 16 * 8 * 16;
        constexpr int LATENCY = 33;
        const auto [m, n, k] = MatrixSizes(in);
        const int factor_bits = in.types.size() == 4 ? in.types[1].bits : 16;
        const auto operations = static_cast<float>(2 * m * n * k),
                   as_halves = operations * static_cast<float>(factor_bits) / 16;
        return {Kind::Tensor,
                {std::max(as_halves / OF_AN_INSTRUCTION, 1.0f), 0, 0, 0, 0, 0, 0, operations / WARP_LANES,
                 as_halves},
                LATENCY};
    }

    static Lowered conversion(const Instruction& in) {
        const Type to = in.types[0], from = in.types.back();
        const auto is_real = [](Type type) { return type.kind == 'f' || type.kind == 'h'; };
        if (!is_real(to) && !is_real(from)) return to.bits == 64 && from.kind == 's' ? integer(1) : FREE;
        if ((is_real(to) && to.bits == 64) || (is_real(from) && from.bits == 64)) {
            return {Kind::Double, {1, 0, 0, 0, 1}, SPECIAL_LATENCY};
        }
        if (!is_real(from)) return {Kind::Convert, {1, 0, 0, 0, 0, 0, 1}, 2 * SHORT};
        if (to.kind == 'h' || from.kind == 'h' || in.has("sat")) return {Kind::Convert, {1, 1}, SHORT};
        return {Kind::Convert, {1, 0, 0, 0, 1}, SPECIAL_LATENCY};
    }

    static Lowered real(const Instruction& in) {
        const bool is_double = in.type().bits == 64;
        const float operations = in.is({"fma", "mad"}) ? 2 : 1;
        if (in.is({"neg", "abs"})) return FREE;
        if (is_exact_division(in)) {
            return is_double ? Lowered{Kind::Divide, {18, 4, 2, 8, 1, 0, 0, 1}, 150}
                             : Lowered{Kind::Divide, {10, 2, 5, 0, 1, 0, 0, 1}, 110};
        }
        if (in.is({"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
            const float around = in.has("ftz") ? 0 : 3;  // instructions that scale subnormal numbers
            return {Kind::Special,
                    {1 + around, around / 3, around * 2 / 3, 0, 1, 0, 0, 1},
                    SPECIAL_LATENCY + static_cast<int>(SHORT * around)};
        }
        if (in.is({"min", "max", "copysign"})) {
            return is_double ? Lowered{Kind::Double, {4, 3, 0, 1, 0, 0, 0, 1}, 2 * DOUBLE_LATENCY}
                             : Lowered{Kind::Float, {1, 1, 0, 0, 0, 0, 0, 1}, SHORT};
        }
        return is_double ? Lowered{Kind::Double, {1, 0, 0, 1, 0, 0, 0, operations}, DOUBLE_LATENCY}
                         : Lowered{Kind::Float, {1, 0, 1, 0, 0, 0, 0, operations}, SHORT - 1};
    }

    Lowered whole(const Instruction& in) const {
        const bool is_long = in.type().bits == 64;
        if (in.is({"div", "rem"})) {
            // The reciprocal of a divisor that a loop does not change is taken once.
            const bool is_steady = !values_.varies[in.operands.at(2)[0]] && in.site.in_a_loop;
            const float instructions = (is_steady ? 14.0f : 24.0f) + (is_long ? 8.0f : 0.0f);
            return {Kind::Divide,
                    {instructions, instructions / 2, instructions / 2, 0, is_steady ? 0.5f : 3, 0, 0, 1},
                    static_cast<int>(4 * instructions)};
        }
        if (in.is({"popc", "clz", "bfind", "brev"})) return {Kind::Special, {1, 0, 0, 0, 1}, SPECIAL_LATENCY};
        // ptxas computes an address with one multiply-add, and merges a shift or a second addition into an
        // addition.
        if (in.name == "add" && is_long) {
            return comes_from(in, {"mul", "shl"})
                       ? integer(0.3f)
                       : integer(in.site.in_a_loop && is_constant(in.reads.back()) ? 1 : 2);
        }
        if (!is_long && !in.has("wide") && !in.has("hi") && in.is({"shl", "mul"}) &&
            feeds_only(in, {"add"})) {
            return FREE;
        }
        if (!is_long && in.name == "add" && feeds_only(in, {"add"})) return integer(0.5f);
        return integer(is_long ? (in.is({"mul", "mad"}) ? 3 : 2) : 1);
    }

    const Function& function_;
    const Values values_;
    const std::set<int> spilled_;
    int capability_;
};

// ptxas lays out shared memory itself, so it can join loads of neighbouring words that nvcc left apart.
void join_shared_loads(Function& function, const BasicBlock& basic_block, const Values& values) {
    std::map<std::pair<int, std::int64_t>, Instruction*> loads;  // by register and offset
    const auto join = [&] {
        for (const int bytes : {16, 8}) {
            for (const auto& [place, first] : loads) {
                std::vector<Instruction*> run;
                for (int at = 0;
                     at < bytes && values.alignment[place.first] >= bytes && place.second % bytes == 0;
                     at += BANK_BYTES) {
                    const auto found = loads.find({place.first, place.second + at});
                    if (found != loads.end() && found->second->wide_bytes == 0) run.push_back(found->second);
                }
                if (static_cast<int>(run.size()) * BANK_BYTES < bytes) continue;
                std::sort(run.begin(), run.end());
                for (Instruction* load : run) load->wide_bytes = load == run[0] ? bytes : -1;
            }
        }
        loads.clear();
    };
    for (int at = basic_block.first; at < basic_block.end; ++at) {
        Instruction& in = function.code[at];
        if (in.action != Instruction::Access || in.space != Space::Shared) continue;
        if (in.form != Instruction::Load || in.has("volatile")) {
            join();
        } else if (in.type().bits == 32 && in.operands[0].size() == 1 && in.guard < 0) {
            loads.try_emplace({in.address, in.offset}, &in);
        }
    }
    join();
}

}  // namespace

void assign_costs(Function& function, int capability) {
    const Lowering lowering(function, capability);
    const std::vector<bool>& is_data = lowering.values().is_data;
    for (std::size_t number = 0; number < function.basic_blocks.size(); ++number) {
        BasicBlock& basic_block = function.basic_blocks[number];
        join_shared_loads(function, basic_block, lowering.values());
        drop_short_branch(function, basic_block);
        for (int at = basic_block.first; at < basic_block.end; ++at) {
            Instruction& in = function.code[at];
            in.site.in_a_loop = basic_block.loop_depth > 0;
            const Lowered lowered = in.wide_bytes < 0 ? FREE : lowering.lower(in, static_cast<int>(number));
            in.site.kind = lowered.kind;
            in.site.cost = lowered.cost;
            in.site.repeat_turns = lowering.repeat_turns(in);
            in.site.is_overhead =
                in.action != Instruction::Access &&
                std::none_of(in.reads.begin(), in.reads.end(), [&](int index) { return is_data[index]; });
            in.latency = lowered.latency;
            basic_block.issue += lowered.cost.issue;
            basic_block.tensor += lowered.cost.tensor;
        }
    }
}

}  // namespace interpreter
