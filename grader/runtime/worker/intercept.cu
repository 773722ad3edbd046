// Stands between the student's code and the CUDA runtime, on both back ends: the linker's --wrap sends
// each call of NAME to __wrap_NAME. Here calls are timed and counted, fresh memory is poisoned, and on
// request launches are dropped or a call is made to fail.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "grader/runtime/worker/fresh.hpp"
#include "grader/runtime/worker/observer.hpp"
#include "starter/common/stopwatch.hpp"

extern "C" cudaError_t __real_cudaFree(void*);
extern "C" cudaError_t __real_cudaDeviceSynchronize();
extern "C" cudaError_t __real_cudaMemcpy(void*, const void*, size_t, cudaMemcpyKind);

namespace {

struct State {
    std::recursive_mutex mutex;
    CallOptions options;
    Intercepted seen;
    std::map<const char*, size_t> allocations;
    size_t live_bytes = 0;
    bool has_context = false, is_in_a_call = false;
    std::set<std::string> shapes;  // of this call's launches
};

// Never destroyed: students' static objects may call CUDA before main starts and after it returns.
State& state() {
    static auto& only = *new State;
    return only;
}

// Runs one CUDA call. The first pays for the context, which is timed apart.
template <typename Real>
cudaError_t observe(Step step, Real real, bool may_fail = true) {
    std::unique_lock lock(state().mutex);
    Summary& summary = state().seen.summary;
    Stopwatch stopwatch;
    if (!state().has_context) {
        const cudaError_t status = __real_cudaFree(nullptr);
        state().has_context = status == cudaSuccess;
        summary.machine_is_to_blame |= static_cast<int>(status == cudaErrorDevicesUnavailable);
        summary.host_ms[Context] += stopwatch.lap_ms();
    }
    lock.unlock();
    const cudaError_t status = real();
    if (step == NoStep) return status;

    lock.lock();
    summary.host_ms[step] += stopwatch.lap_ms();
    if (!may_fail) return status;
    const bool fails =
        summary.calls[step]++ == state().options.failing_call && step == state().options.failing_step;
    if (!fails || status != cudaSuccess) return status;
    summary.failure_injected = 1;
    return step == Allocation ? cudaErrorMemoryAllocation : cudaErrorInvalidValue;
}

// Poison is for every call, so it leaves out memory from a stream, for which it would have to wait.
void fill_allocation([[maybe_unused]] void* pointer, [[maybe_unused]] size_t bytes,
                     [[maybe_unused]] bool is_from_stream) {
#ifndef CUDA_EMULATOR  // it fills memory itself, and must not take that for a write
    if (state().options.fresh != Fresh::Poison) {
        std::vector<char> fresh(bytes);
        fill_fresh(fresh.data(), bytes, state().options.fresh);
        __real_cudaDeviceSynchronize();
        __real_cudaMemcpy(pointer, fresh.data(), bytes, cudaMemcpyHostToDevice);
        __real_cudaDeviceSynchronize();
    } else if (!is_from_stream && state().options.poison &&
               cudaMemset(pointer, DEVICE_POISON, bytes) == cudaSuccess) {
        __real_cudaDeviceSynchronize();
    }
#endif
}

cudaError_t note_allocation(cudaError_t status, void** pointer, size_t bytes, bool is_from_stream = false) {
    if (status != cudaSuccess || *pointer == nullptr) return status;
    const std::lock_guard lock(state().mutex);
    state().allocations[static_cast<char*>(*pointer)] = bytes;
    state().live_bytes += bytes;
    state().seen.summary.peak_bytes = std::max<size_t>(state().seen.summary.peak_bytes, state().live_bytes);
    fill_allocation(*pointer, bytes, is_from_stream);
    return status;
}

cudaError_t note_free(cudaError_t status, void* pointer) {
    const std::lock_guard lock(state().mutex);
    const auto allocation = state().allocations.extract(static_cast<char*>(pointer));
    if (allocation) state().live_bytes -= allocation.mapped();
    return status;
}

bool on_device(const void* address) {
    const auto after = state().allocations.upper_bound(static_cast<const char*>(address));
    return after != state().allocations.begin() &&
           address < std::prev(after)->first + std::prev(after)->second;
}

// Returns the step that a copy belongs to, and in an audit keeps what goes up.
Step note_copy(const void* to, const void* from, cudaMemcpyKind kind, size_t row_bytes, size_t rows = 1,
               size_t pitch = 0) {
    const std::lock_guard lock(state().mutex);
    const bool up = kind == cudaMemcpyDefault
                        ? on_device(to)
                        : kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    if (on_device(from) || kind == cudaMemcpyDeviceToHost) {
        if (!up) state().seen.last_download = {static_cast<const char*>(to), row_bytes * rows};
        return up ? DeviceCopy : Download;
    }
    if (!up) return NoStep;
    for (size_t row = 0; state().options.audit && kind != cudaMemcpyDeviceToDevice && row < rows; ++row) {
        state().seen.uploaded.append(static_cast<const char*>(from) + row * pitch, row_bytes);
    }
    return Upload;
}

// At once, since the kernel may end the process.
void tell_shape(dim3 grid, dim3 block, size_t shared_bytes) {
    constexpr size_t MOST_SHAPES = 4;
    const auto spell = [](dim3 size) {
        return std::to_string(size.x) + "x" + std::to_string(size.y) +
               (size.z == 1 ? "" : "x" + std::to_string(size.z));
    };
    const std::lock_guard lock(state().mutex);
    if (!state().is_in_a_call || state().shapes.size() == MOST_SHAPES) return;
    const std::string shape =
        spell(grid) + " blocks of " + spell(block) + " threads" +
        (shared_bytes == 0 ? ""
                           : " with " + std::to_string(shared_bytes) + " bytes of dynamic shared memory");
    Finding finding{Finding::Launched};
    shape.copy(finding.text, sizeof finding.text - 1);
    if (state().shapes.insert(shape).second) send_finding(finding);
}

template <typename Real>
cudaError_t launch(dim3 grid, dim3 block, size_t shared_bytes, Real real) {
    if (state().options.suppress_launches) return cudaSuccess;
    tell_shape(grid, block, shared_bytes);
    const cudaError_t status = observe(Kernel, real);
    const std::lock_guard lock(state().mutex);
    if (status != cudaSuccess && state().seen.refused_launches.empty()) {
        Launch refused{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
        std::snprintf(refused.error, sizeof refused.error, "%s (%s)", cudaGetErrorName(status),
                      cudaGetErrorString(status));
        state().seen.refused_launches.push_back(refused);
    }
    return status;
}

}  // namespace

void start_intercepting(const CallOptions& options) {
    state().options = options;
    state().seen = {};
    state().shapes.clear();
    state().is_in_a_call = true;
    state().seen.summary.peak_bytes = state().live_bytes;
}

Intercepted stop_intercepting() {
    state().options = {};
    state().is_in_a_call = false;
    state().seen.summary.live_bytes = state().live_bytes;
    return state().seen;
}

std::string settle_device() {
    if (!state().has_context) return "";
    const cudaError_t status = __real_cudaDeviceSynchronize();
    cudaGetLastError();
    return status == cudaSuccess
               ? ""
               : std::string(cudaGetErrorName(status)) + " (" + cudaGetErrorString(status) + ")";
}

// REAL stands for the call that the student wrote.
// clang-format off
#define WRAP(name, parameters, arguments, result)                          \
    extern "C" cudaError_t __real_##name parameters;                       \
    extern "C" cudaError_t __wrap_##name parameters {                      \
        const auto REAL = [&] { return __real_##name arguments; };         \
        return result;                                                     \
    }

WRAP(cudaSetDevice, (int device), (device), observe(NoStep, REAL))
WRAP(cudaDeviceSynchronize, (), (), observe(NoStep, REAL))
WRAP(cudaEventCreate, (cudaEvent_t* event), (event), observe(NoStep, REAL))
WRAP(cudaStreamCreate, (cudaStream_t* stream), (stream), observe(NoStep, REAL))
WRAP(cudaDeviceReset, (), (), (state().allocations.clear(), state().live_bytes = 0, REAL()))

WRAP(cudaMalloc, (void** p, size_t n), (p, n),
     observe(Allocation, [&] { return note_allocation(REAL(), p, n); }))
WRAP(cudaMallocManaged, (void** p, size_t n, unsigned flags), (p, n, flags),
     observe(Allocation, [&] { return note_allocation(REAL(), p, n); }))
WRAP(cudaMallocAsync, (void** p, size_t n, cudaStream_t s), (p, n, s),
     observe(Allocation, [&] { return note_allocation(REAL(), p, n, true); }))
WRAP(cudaMallocPitch, (void** p, size_t* pitch, size_t n, size_t rows), (p, pitch, n, rows),
     observe(Allocation, [&] { const cudaError_t status = REAL(); return note_allocation(status, p, *pitch * rows); }))
WRAP(cudaMallocHost, (void** p, size_t n), (p, n), observe(Allocation, REAL))
WRAP(cudaHostAlloc, (void** p, size_t n, unsigned flags), (p, n, flags), observe(Allocation, REAL))
// Were this one to work and yet report failure, the pages would stay pinned and spoil the next call.
WRAP(cudaHostRegister, (void* p, size_t n, unsigned flags), (p, n, flags), observe(Allocation, REAL, false))
WRAP(cudaFree, (void* p), (p), note_free(observe(NoStep, REAL), p))
WRAP(cudaFreeAsync, (void* p, cudaStream_t s), (p, s), note_free(observe(NoStep, REAL), p))

WRAP(cudaMemcpy, (void* to, const void* from, size_t n, cudaMemcpyKind kind), (to, from, n, kind),
     observe(note_copy(to, from, kind, n), REAL))
WRAP(cudaMemcpyAsync, (void* to, const void* from, size_t n, cudaMemcpyKind kind, cudaStream_t s),
     (to, from, n, kind, s), observe(note_copy(to, from, kind, n), REAL))
WRAP(cudaMemcpy2D, (void* to, size_t tp, const void* from, size_t fp, size_t n, size_t rows, cudaMemcpyKind kind),
     (to, tp, from, fp, n, rows, kind), observe(note_copy(to, from, kind, n, rows, fp), REAL))
WRAP(cudaMemcpy2DAsync,
     (void* to, size_t tp, const void* from, size_t fp, size_t n, size_t rows, cudaMemcpyKind kind, cudaStream_t s),
     (to, tp, from, fp, n, rows, kind, s), observe(note_copy(to, from, kind, n, rows, fp), REAL))

WRAP(cudaMemcpyToSymbol, (const void* to, const void* from, size_t n, size_t offset, cudaMemcpyKind kind),
     (to, from, n, offset, kind), observe(Upload, REAL))
WRAP(cudaMemcpy2DToArray,
     (cudaArray_t to, size_t x, size_t y, const void* from, size_t fp, size_t n, size_t rows, cudaMemcpyKind kind),
     (to, x, y, from, fp, n, rows, kind), observe(note_copy(to, from, kind, n, rows, fp), REAL))

#define LAUNCH_PARAMETERS dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t s
#define LAUNCH_ARGUMENTS (kernel, grid, block, arguments, shared, s)
#if defined(CUDA_EMULATOR) || CUDART_VERSION >= 13000
WRAP(__cudaLaunchKernel, (cudaKernel_t kernel, LAUNCH_PARAMETERS), LAUNCH_ARGUMENTS, launch(grid, block, shared, REAL))
#endif
#ifndef CUDA_EMULATOR
WRAP(cudaLaunchKernel, (const void* kernel, LAUNCH_PARAMETERS), LAUNCH_ARGUMENTS, launch(grid, block, shared, REAL))
WRAP(cudaLaunchCooperativeKernel, (const void* kernel, LAUNCH_PARAMETERS), LAUNCH_ARGUMENTS,
     launch(grid, block, shared, REAL))
WRAP(cudaLaunchKernelExC, (const cudaLaunchConfig_t* config, const void* kernel, void** arguments),
     (config, kernel, arguments), launch(config->gridDim, config->blockDim, config->dynamicSmemBytes, REAL))
WRAP(cudaGraphLaunch, (cudaGraphExec_t graph, cudaStream_t s), (graph, s), launch(dim3(), dim3(), 0, REAL))

// The grader refuses a file that names a loader of GPU code. This stops one that puts the name together.
#define LOOK_UP(name) (std::strstr(name, "Load") || std::strstr(name, "GetProcAddress") ? cudaErrorNotSupported : REAL())
#define LOOK_UP_RESULTS unsigned long long flags, cudaDriverEntryPointQueryResult* status
WRAP(cudaGetDriverEntryPoint, (const char* name, void** entry, LOOK_UP_RESULTS), (name, entry, flags, status), LOOK_UP(name))
#if CUDART_VERSION >= 12050
WRAP(cudaGetDriverEntryPointByVersion, (const char* name, void** entry, unsigned version, LOOK_UP_RESULTS),
     (name, entry, version, flags, status), LOOK_UP(name))
#endif
#endif
// clang-format on
