// Decodes each instruction once, before any kernel runs.
#include "grader/runtime/interpreter/block.hpp"
#include "grader/runtime/interpreter/costs.hpp"
#include "grader/runtime/interpreter/flow.hpp"
#include "grader/runtime/interpreter/lanewise.hpp"

namespace interpreter {
namespace {

Operation stop_with(const Stop& stop) {
    return [=](Lanes* /*registers*/, Mask /*active*/) { throw Stop(stop); };
}

Operation address_conversion(const Instruction& in) {
    const Word window = in.space == Space::Global ? 0 : static_cast<Word>(in.space) << SPACE_SHIFT;
    if (in.name == "isspacep") {
        return lanewise(in, [=](Word a, auto...) { return Word{a >> SPACE_SHIFT == window >> SPACE_SHIFT}; });
    }
    if (in.name != "cvta") return {};
    return lanewise(in, [change = in.has("to") ? -window : window](Word a, auto...) { return a + change; });
}

// An unknown instruction matters only if a warp reaches it.
Operation operation_of(const Instruction& in) {
    if (in.is({"bar", "membar", "fence", "prefetch", "nanosleep"})) {
        return [](Lanes* /*registers*/, Mask /*active*/) {};
    }
    if (in.name == "trap") return stop_with({Finding::MemoryError, "a thread calls __trap()"});
    const bool has_odd_type =
        std::any_of(in.modifiers.begin(), in.modifiers.end(), [](const std::string& word) {
            return contains(word, "bf16") || contains(word, "tf32") ||
                   (contains(word, "x2") && !is_listed({"f16x2", "s16x2", "u16x2"}, word));
        });
    for (const auto find :
         {address_conversion, integer_operation, float_operation, conversion, comparison, warp_operation}) {
        if (has_odd_type || in.operands.empty()) break;
        if (Operation operation = find(in)) return operation;
    }
    return stop_with({Finding::EmulatorLimit, "the instruction " + join(Lines{in.name} + in.modifiers, ".")});
}

void decode(Instruction& in) {
    if (in.is({"ld", "ldu", "st", "atom", "red"}) && in.address >= 0 && !in.types.empty() &&
        !in.operands.empty()) {
        in.action = Instruction::Access;
        in.form = in.name == "st"          ? Instruction::Store
                  : in.is({"atom", "red"}) ? Instruction::Atomic
                                           : Instruction::Load;
    } else if (in.name == "bra") {
        in.action = Instruction::Jump;
    } else if (in.is({"ret", "exit"})) {
        in.action = Instruction::Return;
    } else if (in.name == "call") {
        in.action = Instruction::Call;
    } else if (in.is({"bar", "barrier"}) && !in.has("warp") && !in.has("arrive") && !in.has("cluster")) {
        in.action = Instruction::Wait;
    } else {
        in.operation = operation_of(in);
    }

    const bool writes_first =
        !in.is({"st", "red", "call", "nanosleep"}) && (!in.is({"bar", "barrier"}) || in.has("red"));
    for (std::size_t i = 0; i < in.operands.size(); ++i) {
        std::vector<int>& list = i == 0 && writes_first ? in.writes : in.reads;
        list.insert(list.end(), in.operands[i].begin(), in.operands[i].end());
    }
    for (const int input : {in.address, in.guard}) {
        if (input >= 0) in.reads.push_back(input);
    }
}

// Special registers that have no value here, and selectors of bytes or halves as in %r1.b0.
bool is_unsupported_register(const std::string& name) {
    static const Lines SPECIAL = {"%globaltimer", "%clock_hi",   "%smid",    "%nsmid",   "%nwarpid",
                                  "%gridid",      "%total_smem", "%cluster", "%ncluster"};
    return contains(name, ".b") || contains(name, ".h") ||
           std::any_of(SPECIAL.begin(), SPECIAL.end(),
                       [&](const std::string& start) { return starts_with(name, start); });
}

// They would read as 0, which makes right code look wrong or endless.
void refuse_unsupported_registers(Function& function) {
    for (const auto& [name, index] : function.registers) {
        if (!is_unsupported_register(name)) continue;
        for (Instruction& in : function.code) {
            if (std::count(in.reads.begin(), in.reads.end(), index) +
                    std::count(in.writes.begin(), in.writes.end(), index) >
                0) {
                in.operation = stop_with({Finding::EmulatorLimit, "the register " + name});
            }
        }
    }
}

// A function of CUDA's maths library has no source lines, so it is charged to the line that calls it.
void lend_places(Module& module, const Function& caller) {
    for (const Instruction& call : caller.code) {
        const auto callee = module.functions.find(call.target);
        if (call.action != Instruction::Call || callee == module.functions.end() || call.place.line == 0) {
            continue;
        }
        bool lent = false;
        for (Instruction& instruction : callee->second.code) {
            if (instruction.place.line != 0) continue;
            instruction.place = call.place;
            lent = true;
        }
        if (lent) lend_places(module, callee->second);
    }
}

}  // namespace

void prepare(Module& module, int capability) {
    for (auto& [name, function] : module.functions) {
        for (Instruction& instruction : function.code) {
            decode(instruction);
            instruction.index = static_cast<int>(module.instructions.size());
            module.instructions.push_back(&instruction);
        }
        refuse_unsupported_registers(function);
        find_basic_blocks(function);
        assign_costs(function, capability);
    }
    for (const auto& [name, function] : module.functions) lend_places(module, function);
}

}  // namespace interpreter
