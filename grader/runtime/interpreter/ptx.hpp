// nvcc's PTX, parsed for the interpreter.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <memory>

#include "grader/core/text.hpp"
#include "grader/runtime/interpreter/counts.hpp"

namespace interpreter {

using Word = std::uint64_t;  // a register of one lane. Bits above its type's width mean nothing
using Lanes = std::array<Word, WARP_LANES>;
using Mask = std::uint32_t;
using Operation = std::function<void(Lanes* registers, Mask active)>;

// Ends a launch. `kind` says whether the code is at fault or the PTX interpreter.
struct Stop {
    Finding::Kind kind;
    std::string text;
    Place place{};
};

// The kind is unsigned, signed, bits, float or predicate, by its first letter, or 'h' for one or two 16-bit
// floats.
struct Type {
    char kind = 'b';
    int bits = 32;
    bool is_bfloat = false, is_tf32 = false;
};

enum class Space { Generic, Global, Shared, Local, Constant, Parameter };

// In the parameter space, this marks the arguments of a function, which lie in each lane's local memory.
constexpr Word IN_FRAME = Word{1} << 31;

// Each shared variable lies in the middle of a slot of addresses, so that no index leads into another one.
// The first slot is empty, and the second has the launch's dynamic shared memory.
constexpr Word SHARED_SLOT = 1 << 20, DYNAMIC_SLOT = 1;

// A generic address of shared, local or constant memory has its space in the top byte.
constexpr int SPACE_SHIFT = 56;
constexpr Word generic_window(Space space) {
    return space == Space::Global ? 0 : static_cast<Word>(space) << SPACE_SHIFT;
}

// An operand in brackets.
struct Address {
    int base = -1;  // a register
    std::int64_t offset = 0;
};

struct MemoryAccess;

struct Instruction {
    std::string name;
    Lines modifiers;
    std::vector<Type> types;
    Space space = Space::Generic;
    Place place;
    int guard = -1;  // a predicate register
    bool guard_is_negated = false;

    // Each operand is a list of registers. Numbers and addresses of variables have registers too.
    std::vector<std::vector<int>> operands;
    int address = -1;  // the register of the operand in brackets, or of the function that is called
    std::int64_t offset = 0;
    std::vector<Address> further_addresses;
    int carry = -1;           // a register
    std::string target;       // a label or a function
    bool has_result = false;  // of a call
    std::vector<int> reads, writes;

    // Filled in by `prepare`.
    enum Action { Compute, Access, Jump, Return, Call, Wait } action = Compute;
    enum Form { Load, Store, Atomic } form = Load;  // of an access
    Operation operation;
    int (*perform)(const MemoryAccess&) = nullptr;  // an access. Returns the cycles until the result
    bool polls = false;                             // it may be waiting for another thread's store
    int steps = 1;                                  // how long it takes to interpret
    Site site;
    int index = 0;    // among all the module's instructions
    int latency = 0;  // cycles
    // ptxas merges neighbouring loads into one vectorised load. Its size in the first of them, -1 in the
    // others.
    int wide_bytes = 0;

    bool has(std::string_view modifier) const { return is_listed(modifiers, modifier); }
    bool is(const Lines& names) const { return is_listed(names, name); }
    Type type() const { return types.empty() ? Type{} : types.back(); }
};

// Of an instruction for the tensor cores.
struct MatrixSizes {
    explicit MatrixSizes(const Instruction& in) {
        for (const std::string& word : in.modifiers) {
            std::sscanf(word.c_str(), "m%dn%dk%d", &m, &n, &k);  // NOLINT
        }
    }
    int m = 0, n = 0, k = 0;
};

// Instructions that run one after another.
struct BasicBlock {
    int first = 0, end = 0;
    int jump = -1, next = -1;  // basic blocks; -1 where the function ends
    int rank = 0;              // running the lowest rank first makes diverged lanes reconverge
    int loop_depth = 0;
    int steps = 0;
    bool needs_its_warp = false;  // it has a shuffle or the like
    float issue = 0;              // machine instructions
    float tensor = 0;             // operations on the tensor cores
    bool is_predicated = false;   // ptxas needs no branch here, and schedules it with the next one
};

struct Variable {
    Space space = Space::Global;
    Word address = 0;
    std::size_t bytes = 0;
};

struct Function {
    std::string name;
    bool is_kernel = false;
    std::vector<Variable> parameters, results;
    std::size_t parameter_bytes = 0, frame_bytes = 0;
    std::vector<Instruction> code;
    std::map<std::string, int> labels, registers;
    std::map<int, Word> constants;
    std::vector<int> frame_addresses;  // constants to which each call adds its frame's start
    std::vector<BasicBlock> basic_blocks;
    int clock_register = -1;  // %clock64, if the function reads it
    int most_threads = 0;     // by __launch_bounds__, if it has those

    // What ptxas reports.
    int machine_registers = 0, shared_bytes = 0, stack_bytes = 0, spill_bytes = 0;
};

struct Module {
    int capability = 0;  // that the PTX is for
    std::map<std::string, Function> functions;
    std::map<std::string, Variable> variables;
    std::vector<char> constant_memory;
    std::vector<std::pair<std::string, std::size_t>> shared_slots{2};  // the variable's name and bytes
    Lines function_names{""};                                          // by the value of a pointer to it
    std::vector<Instruction*> instructions;
};

// `sources` are the student's files, by their paths as the compiler saw them. Throws Stop.
Module parse_ptx(const std::string& ptx, const Lines& sources);

// Adds the figures of `ptxas -v`.
void read_resources(const std::string& report, Module& module);

// Cuts each function into basic blocks, decodes each instruction, and estimates its cost.
void prepare(Module& module, int capability);

}  // namespace interpreter
