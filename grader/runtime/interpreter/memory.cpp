#include "grader/runtime/interpreter/memory.hpp"

#include <sys/mman.h>

#include <map>

namespace interpreter {
namespace {

constexpr std::size_t GAP = 4096;  // so that a small overrun cannot land in another allocation

// Never destroyed: students' static objects may free memory after main returns.
std::map<std::uint64_t, Allocation>& allocations() {
    static auto& all = *new std::map<std::uint64_t, Allocation>;
    return all;
}

}  // namespace

void* allocate(std::size_t bytes) {
    void* memory = mmap(nullptr, bytes + GAP, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    add_mapped(memory, bytes);
    return memory;
}

bool release(void* pointer) {
    const std::size_t bytes = allocation_at(reinterpret_cast<std::uint64_t>(pointer)).bytes;
    return remove_mapped(pointer) && munmap(pointer, bytes + GAP) == 0;
}

void add_mapped(void* pointer, std::size_t bytes) {
    static std::uint64_t count = 0;
    const auto begin = reinterpret_cast<std::uint64_t>(pointer);
    allocations()[begin] = {begin, bytes, ++count};
}

bool remove_mapped(void* pointer) {
    return allocations().erase(reinterpret_cast<std::uint64_t>(pointer)) > 0;
}

Allocation allocation_at(std::uint64_t address) {
    auto found = allocations().upper_bound(address);
    if (found == allocations().begin()) return {};
    --found;
    const Allocation& allocation = found->second;
    return allocation.holds(address, 1) ? allocation : Allocation{};
}

}  // namespace interpreter
