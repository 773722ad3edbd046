// What the translator turns launches, kernels and the variables on the GPU into.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "runtime_api.h"

// One launch: a kernel together with its arguments. CUDA's own handle type has this name too.
struct CUkern_st {
    const void* function = nullptr;  // unknown for overloaded kernels and deduced templates
    std::size_t bytes = 0;           // of the whole object
    virtual void run_thread() const = 0;
    virtual CUkern_st* clone() const = 0;
    virtual ~CUkern_st() = default;
};
using cudaKernel_t = CUkern_st*;

// The entry point that nvcc 13 emits, so that the grader intercepts launches in one way on both back ends.
// `pointers` is a list of the kernel's pointer arguments that ends with a null pointer.
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** pointers,
                                          std::size_t shared_bytes, cudaStream_t stream);

namespace emu {

// Takes the arguments of __launch_bounds__. Returns whether a debugger waits for this thread.
bool enter_kernel(const char* name, unsigned most_threads = ~0U, unsigned least_blocks = 0,
                  unsigned most_blocks = 0);
void stop_for_the_debugger();

void* new_shared_variable(std::size_t bytes, const char* name);
void* dynamic_shared_memory();
bool use_shared_variable(const volatile void* address);
bool use_dynamic_shared(const char* name);

// `qualifier` is 'c' for __constant__, 'd' for __device__ and 'm' for __managed__.
bool declare_symbol(const volatile void* address, std::size_t bytes, const char* name, char qualifier,
                    bool is_const);

// For a file with a variable that the translator cannot declare: any global that is used as a symbol is one.
bool allow_unknown_symbols();
const void* symbol_at(const volatile void* address, std::size_t bytes);

// Ends the program at a limit of the emulator.
[[noreturn]] void lacks(const char* what);

struct Config {
    Config(dim3 blocks, dim3 threads, std::size_t shared = 0, cudaStream_t queue = nullptr)
        : grid(blocks), block(threads), shared_bytes(shared), stream(queue) {}
    dim3 grid, block;
    std::size_t shared_bytes;
    cudaStream_t stream;
};

template <typename Call, typename... Arguments>
struct BoundKernel final : CUkern_st {
    BoundKernel(Call callable, Arguments&... values) : call(callable), arguments(values...) {
        bytes = sizeof(*this);
    }
    void run_thread() const override { std::apply(call, arguments); }
    CUkern_st* clone() const override { return new BoundKernel(*this); }
    Call call;
    mutable std::tuple<Arguments...> arguments;
};

// What a kernel can reach through this argument.
template <typename Argument>
const void* target_of(const std::remove_reference_t<Argument>& argument) {
    if constexpr (std::is_reference_v<Argument>) {
        return &argument;
    } else if constexpr (std::is_pointer_v<Argument> && std::is_convertible_v<Argument, const void*>) {
        return argument;
    } else {
        return nullptr;
    }
}

// Arguments are evaluated once and copied, as on the GPU. A reference stays one.
template <typename... Arguments, typename Call>
cudaError_t launch(const Config& config, const void* function, Call call, Arguments&... arguments) {
    void* pointers[sizeof...(Arguments) + 1] = {};
    void** next = pointers;
    const void* const targets[] = {target_of<Arguments>(arguments)..., nullptr};
    for (const void* target : targets) {
        if (target != nullptr) *next++ = const_cast<void*>(target);
    }
    BoundKernel<Call, Arguments...> kernel(call, arguments...);
    kernel.function = function;
    return __cudaLaunchKernel(&kernel, config.grid, config.block, pointers, config.shared_bytes,
                              config.stream);
}

// Where the name means one function, the arguments convert to its parameters at the launch.
template <typename Call, typename... Parameters>
struct TypedLauncher {
    void operator()(Parameters... arguments) const {
        launch<Parameters...>(config, function, call, arguments...);
    }

    template <typename... Fewer, typename = std::enable_if_t<sizeof...(Fewer) != sizeof...(Parameters)>>
    void operator()(Fewer... arguments) const {  // the rest are default arguments
        launch(config, function, call, arguments...);
    }

    Config config;
    const void* function;
    Call call;
};

template <typename Call, typename... Parameters>
TypedLauncher<Call, Parameters...> typed_launcher(void (*kernel)(Parameters...), Call call,
                                                  const Config& config) {
    return {config, reinterpret_cast<const void*>(kernel), call};
}

struct AddressOf {
    template <typename... Parameters>
    auto operator()(void (*kernel)(Parameters...)) const -> void (*)(Parameters...) {
        return kernel;
    }
};

template <typename Find, typename Call>
auto launcher([[maybe_unused]] Find find, Call call, const Config& config) {
    if constexpr (std::is_invocable_v<Find, AddressOf>) {
        return typed_launcher(find(AddressOf{}), call, config);
    } else {
        return [=](auto... arguments) { launch(config, nullptr, call, arguments...); };
    }
}

template <typename... Parameters, std::size_t... INDEX>
cudaError_t launch_with_list(void (*kernel)(Parameters...), const Config& config,
                             [[maybe_unused]] void** list, std::index_sequence<INDEX...> /*indices*/) {
    return launch<Parameters...>(config, reinterpret_cast<const void*>(kernel), kernel,
                                 *static_cast<std::remove_reference_t<Parameters>*>(list[INDEX])...);
}

}  // namespace emu

template <typename... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
    return emu::launch_with_list(kernel, {grid, block, shared_bytes, stream}, arguments,
                                 std::index_sequence_for<Parameters...>());
}

inline cudaError_t cudaLaunchKernel(const void* /*kernel*/, dim3 /*grid*/, dim3 /*block*/,
                                    void** /*arguments*/, std::size_t /*shared_bytes*/ = 0,
                                    cudaStream_t /*stream*/ = nullptr) {
    emu::lacks("cudaLaunchKernel for a kernel that is cast to void*");
}
