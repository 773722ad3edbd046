// Checks a launch as CUDA does, and runs its blocks with their shared memory.
#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <random>

#include "emu/threads.h"
#include "faults.hpp"
#include "memory.hpp"
#include "queue.hpp"
#include "scheduler.hpp"

namespace emu {
namespace {

const cudaDeviceProp CARD;
ThreadOrder thread_order = ThreadOrder::Forward;
std::size_t shared_bytes_used = 0, shared_bytes_allowed = 0;  // by the running block

// What cudaFuncSetAttribute has allowed. The entry for null is the most that any kernel got.
std::map<const void*, std::size_t>& raised_limits() {
    static std::map<const void*, std::size_t> limits;
    return limits;
}

Region& new_shared_region(std::size_t bytes, const char* name) {
    const OutsideKernel outside;
    Region* region = map_region(Space::Shared, bytes);
    if (region == nullptr) die_of_limit("there is not enough memory for a __shared__ variable");
    region->name = name;
    return *region;
}

Region& dynamic_region() {
    static Region& region =
        new_shared_region(CARD.sharedMemPerBlockOptin, "given in the launch's third argument");
    return region;
}

std::vector<unsigned> turn_order(std::size_t count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (thread_order == ThreadOrder::Reverse) std::reverse(order.begin(), order.end());
    if (thread_order == ThreadOrder::Shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(count));
    return order;
}

std::size_t volume(dim3 shape) {
    return std::size_t{shape.x} * shape.y * shape.z;
}

bool within(dim3 shape, const int (&limits)[3]) {
    const auto fits = [](long long side, int limit) { return side >= 1 && side <= limit; };
    return fits(shape.x, limits[0]) && fits(shape.y, limits[1]) && fits(shape.z, limits[2]);
}

// Without the checked build's view of every access, a kernel's arguments are the only sign of a host pointer.
void refuse_host_pointers(void** pointers) {
    for (void** pointer = pointers; *pointer != nullptr; ++pointer) {
        if (find_region(*pointer) == nullptr) {
            die_of_fault(
                "a kernel was given a pointer that is not device memory. Kernels cannot use host memory: "
                "allocate with cudaMalloc, and copy with cudaMemcpy.");
        }
    }
}

void run_grid(const CUkern_st& kernel, Operation& operation, std::size_t shared_limit) {
    gridDim = operation.grid;
    blockDim = operation.block;
    running.kernel = &kernel;
    dynamic_region().bytes = operation.bytes;
    shared_bytes_allowed = shared_limit;
    const std::vector<unsigned> threads = turn_order(volume(blockDim));
    for (const unsigned block : turn_order(volume(gridDim))) {
        blockIdx = unflatten(block, gridDim);
        shared_bytes_used = dynamic_region().bytes;
        std::memset(dynamic_region().begin, SHARED_POISON, dynamic_region().bytes);
        run_block(threads);
        operation.bytes = std::max(operation.bytes, shared_bytes_used);
    }
    operation.name = running.kernel_name;
    running.kernel = nullptr;
}

}  // namespace

// The checked build replaces these two.
__attribute__((weak)) void note_atomic(void* /*address*/, std::size_t /*bytes*/) {}
__attribute__((weak)) bool checks_every_access() {
    return false;
}

void set_thread_order(ThreadOrder order) {
    thread_order = order;
}

void enter_kernel(const char* name) {
    if (!kernel_is_running()) {
        die_of_fault(std::string("kernel ") + name + " was called without <<<grid, block>>>.");
    }
    running.kernel_name = name;
}

void* new_shared_variable(std::size_t bytes, const char* name) {
    return new_shared_region(bytes, name).begin;
}

void* dynamic_shared_memory() {
    return dynamic_region().begin;
}

bool use_shared_variable(const volatile void* address) {
    const OutsideKernel outside;
    Region& region = *find_region(const_cast<const void*>(address));
    if (!kernel_is_running() || region.block == running.block) return true;
    region.block = running.block;
    std::memset(region.begin, SHARED_POISON, region.bytes);
    shared_bytes_used += region.bytes;
    if (shared_bytes_used > shared_bytes_allowed) {
        die_of_fault("a block needs " + std::to_string(shared_bytes_used) +
                     " bytes of shared memory, and the limit is " + std::to_string(shared_bytes_allowed) +
                     ". Use a smaller tile.");
    }
    return true;
}

}  // namespace emu

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    if (static_cast<std::size_t>(value) > emu::CARD.sharedMemPerBlockOptin) {
        return emu::fail(cudaErrorInvalidValue);
    }
    auto& limits = emu::raised_limits();
    limits[kernel] = value;
    limits[nullptr] = std::max(limits[nullptr], limits[kernel]);
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** pointers,
                               std::size_t shared_bytes, cudaStream_t stream) {
    using namespace emu;
    if (kernel_is_running()) die_of_limit("kernels cannot launch kernels here");
    if (!is_valid(stream)) return fail(cudaErrorInvalidResourceHandle);
    if (!within(grid, CARD.maxGridSize) || !within(block, CARD.maxThreadsDim) ||
        volume(block) > static_cast<std::size_t>(CARD.maxThreadsPerBlock)) {
        return fail(cudaErrorInvalidConfiguration);
    }
    const std::size_t raised = raised_limits()[kernel->function];
    if (shared_bytes > std::max(raised, CARD.sharedMemPerBlock)) return fail(cudaErrorInvalidValue);
    if (!checks_every_access()) refuse_host_pointers(pointers);

    const std::size_t shared_limit = raised > 0 ? CARD.sharedMemPerBlockOptin : CARD.sharedMemPerBlock;
    enqueue({Operation::Kernel, shared_bytes, "", grid, block},
            [copy = std::shared_ptr<CUkern_st>(kernel->clone()), shared_limit](Operation& operation) {
                run_grid(*copy, operation, shared_limit);
            });
    return cudaSuccess;
}
