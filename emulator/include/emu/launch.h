// What the translator turns launches, __global__ and __shared__ into.
#pragma once

#include <tuple>
#include <type_traits>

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

void enter_kernel(const char* name);
void* new_shared_variable(std::size_t bytes, const char* name);
void* dynamic_shared_memory();
bool use_shared_variable(const volatile void* address);

struct Config {
    Config(dim3 blocks, dim3 threads, std::size_t shared = 0, cudaStream_t queue = nullptr)
        : grid(blocks), block(threads), shared_bytes(shared), stream(queue) {}
    dim3 grid, block;
    std::size_t shared_bytes;
    cudaStream_t stream;
};

template <typename Call, typename... Arguments>
struct BoundKernel final : CUkern_st {
    BoundKernel(Call callable, const Arguments&... values) : call(callable), arguments(values...) {
        bytes = sizeof(*this);
    }
    void run_thread() const override { std::apply(call, arguments); }
    CUkern_st* clone() const override { return new BoundKernel(*this); }
    Call call;
    std::tuple<Arguments...> arguments;
};

// Arguments are evaluated once and copied, as on the GPU.
template <typename Call, typename... Arguments>
void launch(const Config& config, const void* function, Call call, Arguments... arguments) {
    void* pointers[sizeof...(Arguments) + 1] = {};
    [[maybe_unused]] void** next = pointers;
    [[maybe_unused]] const auto note = [&](const auto& argument) {
        using T = std::decay_t<decltype(argument)>;
        if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const void*>) {
            if (argument != nullptr) *next++ = const_cast<void*>(static_cast<const void*>(argument));
        }
    };
    (note(arguments), ...);
    BoundKernel<Call, Arguments...> kernel(call, arguments...);
    kernel.function = function;
    __cudaLaunchKernel(&kernel, config.grid, config.block, pointers, config.shared_bytes, config.stream);
}

// Where the name means one function, the arguments convert to its parameters at the launch.
template <typename Call, typename... Parameters>
struct TypedLauncher {
    void operator()(Parameters... arguments) const { launch(config, function, call, arguments...); }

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

}  // namespace emu
