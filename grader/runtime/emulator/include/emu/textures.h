// Arrays, and texture objects of one and two dimensions.
#pragma once

#include <type_traits>

#include "atomics.h"
#include "runtime_api.h"

using cudaArray_t = struct cudaArray*;
using cudaArray_const_t = const cudaArray*;
using cudaTextureObject_t = unsigned long long;
struct cudaResourceViewDesc;

// clang-format off
enum cudaChannelFormatKind { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone };
enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear, cudaResourceTypePitch2D };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
#define cudaArrayDefault 0

struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };
struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct { void* devPtr; cudaChannelFormatDesc desc; std::size_t width, height, pitchInBytes; } pitch2D;
        struct { void* devPtr; cudaChannelFormatDesc desc; std::size_t sizeInBytes; } linear;
        struct { cudaArray_t array; } array;
    } res;
};
// clang-format on

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
};

extern "C" {
cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, std::size_t width,
                            std::size_t height = 0, unsigned flags = 0);
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                                std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                                     std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t stream = nullptr);
cudaError_t cudaMemcpy2DFromArray(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t byte,
                                  std::size_t row, std::size_t row_bytes, std::size_t rows,
                                  cudaMemcpyKind kind);
cudaError_t cudaMemcpyToArray(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                              std::size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* how, const cudaResourceViewDesc* view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle);
}

namespace emu {

struct Texel {
    double channels[4];
};

// With no dimensions, `x` holds the bits of an index.
Texel fetch_texel(cudaTextureObject_t handle, float x, float y, int dimensions);

template <typename T, typename = void>
struct ChannelOf {
    using Type = T;
};
template <typename T>
struct ChannelOf<T, std::void_t<decltype(T::x)>> {
    using Type = decltype(T::x);
};

template <typename T>
EMU_AT_THE_CALLER T fetch(cudaTextureObject_t handle, float x, float y, int dimensions) {
    using Channel = typename ChannelOf<T>::Type;
    const Texel texel = fetch_texel(handle, x, y, dimensions);
    T result{};
    for (std::size_t i = 0; i * sizeof(Channel) < sizeof result; ++i) {
        reinterpret_cast<Channel*>(&result)[i] = static_cast<Channel>(texel.channels[i]);
    }
    return result;
}

}  // namespace emu

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

template <typename T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
    using Channel = typename emu::ChannelOf<T>::Type;
    const auto bits = [](std::size_t channel) {
        return channel * sizeof(Channel) < sizeof(T) ? static_cast<int>(8 * sizeof(Channel)) : 0;
    };
    const cudaChannelFormatKind whole =
        std::is_signed_v<Channel> ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    return {bits(0), bits(1), bits(2), bits(3),
            std::is_integral_v<Channel> ? whole : cudaChannelFormatKindFloat};
}

// clang-format off
template <typename T> EMU_AT_THE_CALLER T tex1Dfetch(cudaTextureObject_t texture, int x) { return emu::fetch<T>(texture, emu::same_bits<float>(x), 0, 0); }
template <typename T> EMU_AT_THE_CALLER T tex1D(cudaTextureObject_t texture, float x) { return emu::fetch<T>(texture, x, 0, 1); }
template <typename T> EMU_AT_THE_CALLER T tex2D(cudaTextureObject_t texture, float x, float y) { return emu::fetch<T>(texture, x, y, 2); }
// clang-format on
