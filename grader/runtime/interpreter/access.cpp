// Loads, stores and atomics: what they do to memory, and to which count they belong.
#include "grader/runtime/interpreter/block.hpp"
#include "grader/runtime/interpreter/lanewise.hpp"

namespace interpreter {
namespace {

Word combine(const Instruction& in, Word old, Word value, Word other) {
    const Type type = in.type();
    const Extend extend(type);
    const auto less = [&](Word a, Word b) {
        return type.kind == 's' ? static_cast<std::int64_t>(extend(a)) < static_cast<std::int64_t>(extend(b))
                                : extend(a) < extend(b);
    };
    if (in.has("add") && type.kind == 'f') {
        return type.bits == 32 ? word_of(real_of<float>(old) + real_of<float>(value))
                               : word_of(real_of<double>(old) + real_of<double>(value));
    }
    if (type.kind == 'h') throw Stop{Finding::EmulatorLimit, "atomics on 16-bit floats"};
    if (in.has("add")) return old + value;
    if (in.has("exch")) return value;
    if (in.has("cas")) return extend(old) == extend(value) ? other : old;
    if (in.has("min")) return less(value, old) ? value : old;
    if (in.has("max")) return less(old, value) ? value : old;
    if (in.has("inc")) return less(old, value) ? old + 1 : 0;
    if (in.has("dec")) return extend(old) == 0 || less(value, old) ? value : old - 1;
    return in.has("and") ? old & value : in.has("or") ? old | value : old ^ value;
}

// Where each lane's access begins.
using Places = std::array<char*, WARP_LANES>;

// Loads or stores all parts of a vector. With the size as a type, each copy is one instruction.
template <typename Part>
void move_parts(const Instruction& in, Lanes* registers, const Places& places, Mask active) {
    const Extend extend(in.type());
    std::size_t offset = 0;
    for (const int part : in.operands[0]) {
        Lanes& values = registers[part];
        if (in.form == Instruction::Load) {
            for_lanes(active, [&](int lane) {
                Part value;
                std::memcpy(&value, places[lane] + offset, sizeof value);
                values[lane] = extend(value);
            });
        } else {
            for_lanes(active,
                      [&](int lane) { std::memcpy(places[lane] + offset, &values[lane], sizeof(Part)); });
        }
        offset += sizeof(Part);
    }
}

void update_atomically(const Instruction& in, Lanes* registers, const Places& places, Mask active) {
    const bool returns = in.name == "atom";
    const int size = in.type().bits / 8;
    for_lanes(active, [&](int lane) {
        Word old = 0;
        std::memcpy(&old, places[lane], size);
        const Word result = combine(in, old, registers[in.operands[returns ? 1 : 0][0]][lane],
                                    registers[in.operands.back()[0]][lane]);
        std::memcpy(places[lane], &result, size);
        if (returns) registers[in.operands[0][0]][lane] = old;
    });
}

Stop out_of_bounds(const char* memory) {
    return {Finding::MemoryError, std::string("a thread goes outside ") + memory};
}

char* within(std::vector<char>& memory, Word offset, int bytes, const char* name) {
    if (offset + bytes > memory.size()) throw out_of_bounds(name);
    return memory.data() + offset;
}

}  // namespace

inline char* BlockRun::locate(Warp& warp, int lane, Space space, Word address, int bytes,
                              Allocation& allocation) {
    if ((address & (bytes - 1)) != 0) {
        throw Stop{Finding::MemoryError, format("an access of %d bytes is not aligned to its size", bytes)};
    }
    switch (space) {
    case Space::Shared:
        return address >= DYNAMIC_SHARED_START
                   ? within(dynamic_shared_, address - DYNAMIC_SHARED_START, bytes,
                            "the shared memory of the launch's third argument")
                   : within(static_shared_, address, bytes, "shared memory");
    case Space::Constant:
        return within(launch_.module.constant_memory, address, bytes, "constant memory");
    case Space::Parameter:
        if (address < IN_FRAME) return within(parameters_, address, bytes, "the kernel's arguments");
        [[fallthrough]];
    case Space::Local:
        return within(warp.local[lane], address & ~IN_FRAME, bytes, "its own arrays");
    default:
        if (!allocation.holds(address, bytes)) allocation = allocation_at(address);
        if (!allocation.holds(address, bytes)) throw out_of_bounds("the device memory that was allocated");
        return host_pointer(address);
    }
}

int BlockRun::count(Warp& warp, const Instruction& instruction, Space space, const WarpRequest& request,
                    const Allocation& allocation) {
    Tally& tally = tallies[instruction.index];
    Site& site = launch_.module.instructions[instruction.index]->site;
    const int form = instruction.form;  // in the order of the kinds: load, store, atomic
    switch (space) {
    case Space::Parameter:
        return 0;
    case Space::Constant:
        site.kind = Kind::Constant;
        return site.cost.constant > 0 ? Traffic::constant(request, tally) : 0;
    case Space::Local:
        site.kind = Kind::Local;
        return site.cost.issue > 0 ? traffic.local(request, form != Instruction::Load, warp.number, tally)
                                   : 0;
    case Space::Shared:
        site.kind = static_cast<Kind>(static_cast<int>(Kind::SharedLoad) + form);
        return Traffic::shared(request, site.kind,
                               form == Instruction::Atomic && instruction.type().kind == 'f', tally,
                               site.example);
    default:
        site.kind = static_cast<Kind>(static_cast<int>(Kind::GlobalLoad) + form);
        return traffic.global(request, site.kind, allocation, tally, site.example);
    }
}

int BlockRun::access(Warp& warp, Frame& frame, const Instruction& instruction, Mask active) {
    const int size = instruction.type().bits / 8,
              bytes = size * static_cast<int>(instruction.operands[0].size());
    Lanes* registers = frame.registers.data();

    Lanes addresses;
    Places places;
    Space space = instruction.space;
    Allocation allocation;
    for_lanes(active, [&](int lane) {
        Word address = registers[instruction.address][lane] + instruction.offset;
        if (instruction.space == Space::Generic) {
            space = static_cast<Space>(
                std::min<Word>(address >> SPACE_SHIFT, static_cast<Word>(Space::Parameter)));
        }
        addresses[lane] = address = space > Space::Global ? address & 0xFFFFFFFF : address;
        places[lane] = locate(warp, lane, space, address, bytes, allocation);
    });
    const auto touch = instruction.form == Instruction::Atomic ? update_atomically
                       : size == 1                             ? move_parts<std::uint8_t>
                       : size == 2                             ? move_parts<std::uint16_t>
                       : size == 4                             ? move_parts<std::uint32_t>
                                                               : move_parts<std::uint64_t>;
    touch(instruction, registers, places, active);
    if (instruction.wide_bytes < 0) return 0;
    if (instruction.wide_bytes > 0) {
        for_lanes(active, [&](int lane) { addresses[lane] &= -static_cast<Word>(instruction.wide_bytes); });
    }
    return count(warp, instruction, space, {addresses, active, std::max(bytes, instruction.wide_bytes)},
                 allocation);
}

}  // namespace interpreter
