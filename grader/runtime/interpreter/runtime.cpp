// CUDA's runtime library for the PTX interpreter. nvcc's own host code is linked with this, so the launches,
// their arguments and the GPU's properties are the real ones. All work is done at once, in the order of the
// calls.
#include <cuda_runtime_api.h>

#include <cstring>
#include <utility>

#include "grader/runtime/interpreter/device.hpp"

using interpreter::Device;

// NOLINTNEXTLINE(readability-identifier-naming): what a cudaEvent_t points to
struct CUevent_st {
    double cycles = 0;
};

namespace {

constexpr std::size_t USUAL_SHARED_BYTES = 48 << 10, MEMORY_BYTES = std::size_t{16} << 30, PITCH_UNIT = 512;
constexpr unsigned MOST_THREADS = 1024, MOST_BLOCK_DEPTH = 64, MOST_GRID_HEIGHT = 65535;
constexpr double CYCLES_PER_MS = 1.5e6;  // a typical GPU's clock

struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
};

struct State {
    std::map<const void*, std::string> names;  // of kernels and variables, by their host addresses
    std::vector<void*> managed_variables;      // the pointers through which host code reaches them
    std::map<const void*, std::size_t> raised_limits;
    std::map<std::uint64_t, cudaMemoryType> types;  // by serial, of allocations that are not device memory
    std::vector<Configuration> configurations;
    cudaError_t last_error = cudaSuccess;
};

// Never destroyed, and made on first use: nvcc registers kernels before main starts.
State& state() {
    static auto& only = *new State;
    return only;
}

cudaError_t fail(cudaError_t error) {
    return state().last_error = error;
}

struct ErrorText {
    cudaError_t error;
    const char *name, *meaning;
};

// CUDA's own words, for the errors that this file returns.
ErrorText text_of(cudaError_t error) {
    constexpr ErrorText TEXTS[] = {
        {cudaSuccess, "cudaSuccess", "no error"},
        {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
        {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
        {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
        {cudaErrorInvalidPitchValue, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
        {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
        {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
        {cudaErrorHostMemoryNotRegistered, "cudaErrorHostMemoryNotRegistered",
         "pointer does not correspond to a registered memory region"},
        {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "unspecified launch failure"}};
    for (const ErrorText& text : TEXTS) {
        if (text.error == error) return text;
    }
    return {error, "unrecognized error code", "unrecognized error code"};
}

template <typename Action>
cudaError_t guarded(Action action) {
    if (Device::only().has_stopped()) return fail(cudaErrorLaunchFailure);
    try {
        return action();
    } catch (const interpreter::Stop& stop) {
        Device::only().report(stop);
        Device::only().halt();
        return fail(cudaErrorLaunchFailure);
    }
}

const interpreter::Function& kernel_of(const void* handle) {
    const auto& functions = Device::only().module().functions;
    const auto found = functions.find(state().names[handle]);
    if (found == functions.end()) throw interpreter::Stop{Finding::EmulatorLimit, "a kernel from a library"};
    return found->second;
}

// The memory of a __device__ or __constant__ variable, or null unless it has these bytes.
char* memory_of(const void* symbol, size_t offset = 0, size_t bytes = 0) {
    interpreter::Module& module = Device::only().module();
    const auto found = module.variables.find(state().names[symbol]);
    if (found == module.variables.end() || offset + bytes > found->second.bytes) return nullptr;
    const interpreter::Variable& variable = found->second;
    return (variable.space == interpreter::Space::Constant ? &module.constant_memory[variable.address]
                                                           : interpreter::host_pointer(variable.address)) +
           offset;
}

interpreter::Allocation allocation_of(const void* pointer) {
    return interpreter::allocation_at(reinterpret_cast<std::uint64_t>(pointer));
}

cudaMemoryType type_of(const void* pointer) {
    const std::uint64_t serial = allocation_of(pointer).serial;
    if (serial == 0) return cudaMemoryTypeUnregistered;
    return state().types.count(serial) > 0 ? state().types.at(serial) : cudaMemoryTypeDevice;
}

void set_type(const void* pointer, cudaMemoryType type) {
    state().types[allocation_of(pointer).serial] = type;
}

bool is_on_device(const void* pointer) {
    return type_of(pointer) == cudaMemoryTypeDevice || type_of(pointer) == cudaMemoryTypeManaged;
}

bool overruns(const void* pointer, size_t pitch, size_t row_bytes, size_t rows) {
    const interpreter::Allocation allocation = allocation_of(pointer);
    return pointer == nullptr ||
           (allocation.bytes > 0 &&
            !allocation.holds(reinterpret_cast<std::uint64_t>(pointer), pitch * (rows - 1) + row_bytes));
}

cudaError_t refuse_textures() {
    return guarded([]() -> cudaError_t { throw interpreter::Stop{Finding::EmulatorLimit, "textures"}; });
}

int most_shared_bytes() {
    const Resources& gpu = Device::only().resources();
    return gpu.shared_bytes - (gpu.capability >= 80 ? 1024 : 0);
}

}  // namespace

// The signatures are CUDA's. Unused parameters have no names.
// clang-format off
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
void __cudaRegisterFunction(void**, const char* host, char*, const char* name) { state().names[host] = name; }
void __cudaRegisterVar(void**, char* host, char*, const char* name) { state().names[host] = name; }
void __cudaRegisterManagedVar(void**, void* host, char*, const char* name) { state().names[host] = name; state().managed_variables.push_back(host); }
// nvcc calls this before the host first uses a __managed__ variable.
char __cudaInitModule(void**) {
    const auto point_at_memory = [] {
        for (void* host : state().managed_variables) {
            const void* memory = *static_cast<void**>(host) = memory_of(host);
            state().names[memory] = state().names[host];
            set_type(memory, cudaMemoryTypeManaged);
        }
        return cudaSuccess;
    };
    return static_cast<char>(guarded(point_at_memory) == cudaSuccess);
}
cudaError_t __cudaGetKernel(const void** kernel, const void* host) { *kernel = host; return cudaSuccess; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    state().configurations.push_back({grid, block, shared_bytes, stream});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
    const Configuration last = state().configurations.back();
    state().configurations.pop_back();
    *grid = last.grid; *block = last.block; *shared_bytes = last.shared_bytes; *stream = last.stream;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, cudaStream_t) {
    return guarded([&] {
        const interpreter::Function& kernel = kernel_of(handle);
        const double threads = 1.0 * block.x * block.y * block.z;
        const std::string shape = format("%ux%ux%u blocks of %ux%ux%u threads", grid.x, grid.y, grid.z, block.x, block.y, block.z);
        const auto refuse = [&](const std::string& why) {
            Device::only().report({Finding::MemoryError, "the GPU refuses a launch of " + shape + ": " + why});
            return fail(CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration);
        };
        if (threads == 0 || threads > MOST_THREADS) return refuse("a block has 1 to 1024 threads");
        if (block.z > MOST_BLOCK_DEPTH) return refuse("a block is at most 64 threads deep");
        if (grid.x > INT32_MAX) return refuse("a grid is at most 2147483647 blocks wide");
        if (1.0 * grid.x * grid.y * grid.z == 0 || grid.y > MOST_GRID_HEIGHT || grid.z > MOST_GRID_HEIGHT) return refuse("a grid is 1 to 65535 blocks high and deep");
        if (kernel.shared_bytes + shared_bytes > USUAL_SHARED_BYTES && shared_bytes > state().raised_limits[handle]) return refuse("it asks for too much shared memory");
        if (residency(Device::only().resources(), static_cast<int>(threads), kernel.machine_registers, kernel.shared_bytes + static_cast<int>(shared_bytes)).blocks == 0) {
            return refuse(format("at %d registers a thread, the block does not fit", kernel.machine_registers));
        }
        Device::only().launch(kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, arguments);
        return cudaSuccess;
    });
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    if (value > most_shared_bytes()) return fail(cudaErrorInvalidValue);
    state().raised_limits[kernel] = value;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* handle) {
    return guarded([&] {
        *attributes = {};
        attributes->numRegs = kernel_of(handle).machine_registers;
        attributes->sharedSizeBytes = kernel_of(handle).shared_bytes;
        attributes->maxThreadsPerBlock = MOST_THREADS;
        attributes->ptxVersion = attributes->binaryVersion = Device::only().resources().capability;
        return cudaSuccess;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* handle, int threads, size_t shared_bytes, unsigned) {
    return guarded([&] {
        const interpreter::Function& kernel = kernel_of(handle);
        *blocks = residency(Device::only().resources(), threads, kernel.machine_registers, kernel.shared_bytes + static_cast<int>(shared_bytes)).blocks;
        return cudaSuccess;
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    const Resources& gpu = Device::only().resources();
    cudaDeviceProp& p = *properties = {};
    p.totalGlobalMem = MEMORY_BYTES; p.totalConstMem = 64 << 10; p.l2CacheSize = gpu.l2_bytes;
    p.sharedMemPerBlock = USUAL_SHARED_BYTES; p.sharedMemPerBlockOptin = most_shared_bytes(); p.sharedMemPerMultiprocessor = gpu.shared_bytes;
    p.regsPerBlock = p.regsPerMultiprocessor = 64 << 10; p.warpSize = WARP_LANES;
    p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = MOST_THREADS; p.maxThreadsDim[2] = MOST_BLOCK_DEPTH;
    p.maxGridSize[0] = INT32_MAX; p.maxGridSize[1] = p.maxGridSize[2] = MOST_GRID_HEIGHT;
    p.major = gpu.capability / 10; p.minor = gpu.capability % 10; p.multiProcessorCount = gpu.sms;
    p.maxThreadsPerMultiProcessor = gpu.most_warps * WARP_LANES; p.maxBlocksPerMultiProcessor = gpu.most_blocks;
    p.asyncEngineCount = 2; p.concurrentKernels = p.canMapHostMemory = p.managedMemory = p.unifiedAddressing = 1;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    const std::map<cudaDeviceAttr, size_t> known = {
        {cudaDevAttrMaxThreadsPerBlock, MOST_THREADS}, {cudaDevAttrMaxBlockDimX, MOST_THREADS}, {cudaDevAttrMaxBlockDimY, MOST_THREADS},
        {cudaDevAttrMaxGridDimX, p.maxGridSize[0]}, {cudaDevAttrMaxGridDimY, MOST_GRID_HEIGHT}, {cudaDevAttrWarpSize, WARP_LANES},
        {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock}, {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor}, {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
        {cudaDevAttrMultiProcessorCount, p.multiProcessorCount}, {cudaDevAttrL2CacheSize, p.l2CacheSize}, {cudaDevAttrTotalConstantMemory, p.totalConstMem},
        {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor}, {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
        {cudaDevAttrComputeCapabilityMajor, p.major}, {cudaDevAttrComputeCapabilityMinor, p.minor}};
    return guarded([&] {
        if (known.count(attribute) == 0) throw interpreter::Stop{Finding::EmulatorLimit, format("the device's attribute number %d", attribute)};
        *value = static_cast<int>(known.at(attribute));
        return cudaSuccess;
    });
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    *pointer = bytes == 0 || bytes > MEMORY_BYTES ? nullptr : interpreter::allocate(bytes);
    return *pointer != nullptr || bytes == 0 ? cudaSuccess : fail(cudaErrorMemoryAllocation);
}
cudaError_t cudaFree(void* pointer) { return pointer == nullptr || interpreter::release(pointer) ? cudaSuccess : fail(cudaErrorInvalidValue); }
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
    *pitch = (row_bytes + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    return cudaMalloc(pointer, *pitch * rows);
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) { const cudaError_t status = cudaMalloc(pointer, bytes); set_type(*pointer, cudaMemoryTypeHost); return status; }
cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }
cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) { interpreter::add_mapped(pointer, bytes); set_type(pointer, cudaMemoryTypeHost); return cudaSuccess; }
cudaError_t cudaHostUnregister(void* pointer) { return interpreter::remove_mapped(pointer) ? cudaSuccess : fail(cudaErrorHostMemoryNotRegistered); }
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) { return cudaMallocHost(pointer, bytes); }
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned) { const cudaError_t status = cudaMalloc(pointer, bytes); set_type(*pointer, cudaMemoryTypeManaged); return status; }
cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    *attributes = {};
    attributes->type = type_of(pointer);
    if (attributes->type != cudaMemoryTypeUnregistered) attributes->devicePointer = const_cast<void*>(pointer);
    if (attributes->type != cudaMemoryTypeDevice) attributes->hostPointer = const_cast<void*>(pointer);
    return cudaSuccess;
}
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) { *free = *total = MEMORY_BYTES; return cudaSuccess; }

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes, size_t rows, cudaMemcpyKind) {
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    if (row_bytes > std::min(to_pitch, from_pitch)) return fail(cudaErrorInvalidPitchValue);
    if (overruns(to, to_pitch, row_bytes, rows) || overruns(from, from_pitch, row_bytes, rows)) return fail(cudaErrorInvalidValue);
    for (size_t row = 0; row < rows; ++row) std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, row_bytes);
    if (is_on_device(to) && is_on_device(from)) Device::only().activities.push_back({DeviceCopy, 0, 0, row_bytes * rows});
    return cudaSuccess;
}
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t row_bytes, size_t rows) {
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    if (row_bytes > pitch || overruns(to, pitch, row_bytes, rows)) return fail(cudaErrorInvalidValue);
    for (size_t row = 0; row < rows; ++row) std::memset(static_cast<char*>(to) + row * pitch, value, row_bytes);
    Device::only().activities.push_back({Fill, 0, 0, row_bytes * rows});
    return cudaSuccess;
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return guarded([&] { return memory_of(symbol) == nullptr ? fail(cudaErrorInvalidSymbol) : cudaMemcpy(memory_of(symbol, offset, bytes), from, bytes, kind); });
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return guarded([&] { return memory_of(symbol) == nullptr ? fail(cudaErrorInvalidSymbol) : cudaMemcpy(to, memory_of(symbol, offset, bytes), bytes, kind); });
}
cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    return guarded([&] { *address = memory_of(symbol); return *address != nullptr ? cudaSuccess : fail(cudaErrorInvalidSymbol); });
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) { return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind); }
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t) { return cudaMemcpy(to, from, bytes, kind); }
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes, size_t rows, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, row_bytes, rows, kind);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) { return cudaMemset2D(to, bytes, value, bytes, 1); }
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t) { return cudaMemset(to, value, bytes); }
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t row_bytes, size_t rows, cudaStream_t) { return cudaMemset2D(to, pitch, value, row_bytes, rows); }

cudaError_t cudaGetLastError() { return std::exchange(state().last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return state().last_error; }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }
cudaError_t cudaGetDeviceCount(int* count) { *count = 1; return cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { *device = 0; return cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }
cudaError_t cudaDriverGetVersion(int* version) { *version = CUDART_VERSION; return cudaSuccess; }
cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }
cudaError_t cudaStreamCreate(cudaStream_t* stream) { *stream = cudaStreamLegacy; return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) { return cudaStreamCreate(stream); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { *event = new CUevent_st; return cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { delete event; return cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
    if (event == nullptr) return fail(cudaErrorInvalidValue);
    event->cycles = Device::only().cycles;
    return cudaSuccess;
}
cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
    if (start == nullptr || end == nullptr) return fail(cudaErrorInvalidValue);
    *ms = static_cast<float>((end->cycles - start->cycles) / CYCLES_PER_MS);
    return cudaSuccess;
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) { return {x, y, z, w, kind}; }
cudaError_t cudaMallocArray(cudaArray_t*, const cudaChannelFormatDesc*, size_t, size_t, unsigned) { return refuse_textures(); }
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind) { return refuse_textures(); }
cudaError_t cudaFreeArray(cudaArray_t array) { return array == nullptr ? cudaSuccess : refuse_textures(); }
cudaError_t cudaCreateTextureObject(cudaTextureObject_t*, const cudaResourceDesc*, const cudaTextureDesc*, const cudaResourceViewDesc*) { return refuse_textures(); }
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return texture == 0 ? cudaSuccess : refuse_textures(); }

// Every call finishes its work before it returns, so these have nothing to do.
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaDeviceReset() { return cudaSuccess; }
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t) { return cudaSuccess; }
cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamQuery(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }
#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, cudaMemLocation) { return cudaSuccess; }
cudaError_t cudaMemPrefetchAsync(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t) { return cudaSuccess; }
#else
cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int) { return cudaSuccess; }
cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t) { return cudaSuccess; }
#endif

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
// clang-format on
