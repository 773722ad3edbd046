#include "memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>

#include "faults.hpp"
#include "queue.hpp"
#include "scheduler.hpp"

namespace emu {

void (*allocation_listener)(char*, std::size_t) = nullptr;

namespace {

constexpr std::size_t MARGIN = std::size_t{256} << 10;
constexpr std::size_t PITCH_ALIGNMENT = 512;
constexpr std::size_t FREED_REGIONS_KEPT = 16;  // so that a use after free is named as one

// Never destroyed: students' static objects may free memory after main returns.
std::list<Region>& regions() {
    static auto& all = *new std::list<Region>;
    return all;
}

std::size_t margin(const Region& region) {
    return region.space == Space::Registered || region.space == Space::Symbol ? 0 : MARGIN;
}

void protect(const Region& region, int protection) {
    mprotect(region.begin - MARGIN, region.capacity + 2 * MARGIN, protection);
}

void forget(const Region& region) {
    if (margin(region) > 0) munmap(region.begin - MARGIN, region.capacity + 2 * MARGIN);
    regions().remove_if([&](const Region& other) { return &other == &region; });
}

struct sigaction earlier_segv_action;

void on_segv(int /*signal*/, siginfo_t* info, void* /*context*/) {
    if (kernel_is_running() || find_region(info->si_addr) != nullptr) {
        die_of_fault(describe_bad_address(info->si_addr));
    }
    sigaction(SIGSEGV, &earlier_segv_action,
              nullptr);  // an ordinary crash: it recurs, and is handled as usual
}

const bool segv_handled = [] {
    static char stack[std::size_t{256} << 10];
    const stack_t alternate{stack, 0, sizeof stack};
    struct sigaction action{};
    action.sa_sigaction = on_segv;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return sigaltstack(&alternate, nullptr) == 0 && sigaction(SIGSEGV, &action, &earlier_segv_action) == 0;
}();

std::size_t free_device_bytes() {
    std::size_t bytes = cudaDeviceProp().totalGlobalMem;
    for (const Region& region : regions()) bytes -= region.space == Space::Device ? region.bytes : 0;
    return bytes;
}

cudaError_t allocate(Space space, void** pointer, std::size_t bytes) {
    if (pointer == nullptr) return fail(cudaErrorInvalidValue);
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    Region* region = bytes > free_device_bytes() ? nullptr : map_region(space, bytes);
    if (region == nullptr) return fail(cudaErrorMemoryAllocation);
    std::memset(region->begin, DEVICE_POISON, bytes);
    if (allocation_listener != nullptr) allocation_listener(region->begin, bytes);
    if (space == Space::Device) {
        region->written.resize(bytes);
        protect(*region, PROT_NONE);
    }
    *pointer = region->begin;
    return cudaSuccess;
}

Region* region_starting_at(void* pointer, Space space) {
    Region* region = find_region(pointer);
    return region != nullptr && region->begin == pointer && region->space == space ? region : nullptr;
}

cudaError_t release(Region* region) {
    if (region == nullptr) return fail(cudaErrorInvalidValue);
    finish_queue();
    protect(*region, PROT_NONE);
    madvise(region->begin, region->capacity, MADV_DONTNEED);
    region->space = Space::Freed;
    region->written = std::vector<bool>();

    static auto& freed = *new std::deque<Region*>;
    freed.push_back(region);
    if (freed.size() > FREED_REGIONS_KEPT) {
        forget(*freed.front());
        freed.pop_front();
    }
    return cudaSuccess;
}

}  // namespace

void Region::mark_written(const void* address, std::size_t size) {
    if (space == Space::Device) {
        std::fill_n(written.begin() + (static_cast<const char*>(address) - begin), size, true);
    }
}

Region* map_region(Space space, std::size_t bytes) {
    void* mapping =
        mmap(nullptr, bytes + 2 * MARGIN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    return &regions().emplace_front(Region{space, static_cast<char*>(mapping) + MARGIN, bytes, bytes});
}

Region* find_region(const void* address) {
    auto& all = regions();
    for (auto region = all.begin(); region != all.end(); ++region) {
        const std::size_t offset = static_cast<const char*>(address) - region->begin + margin(*region);
        if (offset < region->capacity + 2 * margin(*region)) return &*region;
    }
    return nullptr;
}

void open_device_memory(bool open) {
    for (const Region& region : regions()) {
        if (region.space == Space::Device) protect(region, open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}

std::string describe_bad_address(const void* address) {
    const Region* region = find_region(address);
    const std::string who = kernel_is_running() ? describe_thread() : "host code";
    if (region == nullptr) {
        return who +
               " touched an address that is not device memory: a host pointer, a null pointer, or an index "
               "far "
               "out of bounds. Kernels need memory from cudaMalloc.";
    }
    if (region->space == Space::Freed) return who + " touched memory that was already freed.";
    if (!kernel_is_running()) {
        return "host code touched device memory. Only kernels can; use cudaMemcpy to reach it.";
    }
    const std::ptrdiff_t offset = static_cast<const char*>(address) - region->begin;
    return who + " went out of bounds, at byte " + std::to_string(offset) + " of the " +
           std::to_string(region->bytes) + " bytes of " +
           (region->space == Space::Shared ? std::string("shared memory ") + region->name : "an allocation") +
           ". Check the index and its guard.";
}

char* register_symbol(const void* symbol, std::size_t bytes) {
    char* address = const_cast<char*>(static_cast<const char*>(symbol));
    if (find_region(address) == nullptr) regions().push_back({Space::Symbol, address, bytes, bytes});
    return address;
}

}  // namespace emu

using emu::Space;

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
    return emu::allocate(Space::Device, pointer, bytes);
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t /*stream*/) {
    return emu::allocate(Space::Device, pointer, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t row_bytes, std::size_t rows) {
    *pitch = (row_bytes + emu::PITCH_ALIGNMENT - 1) / emu::PITCH_ALIGNMENT * emu::PITCH_ALIGNMENT;
    return emu::allocate(Space::Device, pointer, *pitch * rows);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned /*flags*/) {
    return emu::allocate(Space::Managed, pointer, bytes);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
    return emu::allocate(Space::Pinned, pointer, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
    return emu::allocate(Space::Pinned, pointer, bytes);
}

cudaError_t cudaFree(void* pointer) {
    if (pointer == nullptr) return cudaSuccess;
    emu::Region* region = emu::region_starting_at(pointer, Space::Device);
    return emu::release(region != nullptr ? region : emu::region_starting_at(pointer, Space::Managed));
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t /*stream*/) {
    return cudaFree(pointer);
}

cudaError_t cudaFreeHost(void* pointer) {
    return pointer == nullptr ? cudaSuccess : emu::release(emu::region_starting_at(pointer, Space::Pinned));
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
    if (pointer == nullptr || bytes == 0) return emu::fail(cudaErrorInvalidValue);
    if (emu::find_region(pointer) != nullptr) return emu::fail(cudaErrorHostMemoryAlreadyRegistered);
    emu::regions().push_back({Space::Registered, static_cast<char*>(pointer), bytes, bytes});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
    const emu::Region* region = emu::region_starting_at(pointer, Space::Registered);
    if (region == nullptr) return emu::fail(cudaErrorHostMemoryNotRegistered);
    emu::finish_queue();
    emu::forget(*region);
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
    *device = host;
    return emu::find_region(host) != nullptr ? cudaSuccess : emu::fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    *free = emu::free_device_bytes();
    *total = cudaDeviceProp().totalGlobalMem;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    std::vector<emu::Region*> live;
    for (emu::Region& region : emu::regions()) {
        if (region.space == Space::Device) live.push_back(&region);
    }
    for (emu::Region* region : live) emu::release(region);
    return cudaSuccess;
}
