// Arrays and texture objects of one and two dimensions.
#include "emu/textures.h"

#include <cmath>
#include <cstring>
#include <map>

#include "copies.hpp"
#include "cuda_fp16.h"
#include "events.hpp"
#include "faults.hpp"
#include "queue.hpp"
#include "scheduler.hpp"

struct cudaArray {
    cudaChannelFormatDesc format;
    std::size_t width, height;
    char* memory = nullptr;

    std::size_t pitch() const { return width * (format.x + format.y + format.z + format.w) / 8; }
    emu::Rows from(std::size_t byte, std::size_t row) const {
        return {memory + row * pitch() + byte, pitch()};
    }
};

namespace emu {
namespace {

struct Texture {
    cudaChannelFormatDesc format;
    const char* memory;
    std::size_t width, height, pitch;
    cudaTextureDesc how;
};

// Never destroyed: students' static objects may use them after main returns.
auto& textures() {
    static auto& all = *new std::map<cudaTextureObject_t, Texture>;
    return all;
}

std::size_t texel_bytes(const cudaChannelFormatDesc& format) {
    return (format.x + format.y + format.z + format.w) / 8;
}

// -1 for a texel of the border. Wrapping and mirroring need normalised coordinates, and otherwise clamp.
long place_of(long index, long size, cudaTextureAddressMode mode, bool is_normalised) {
    if (mode == cudaAddressModeBorder) return index < 0 || index >= size ? -1 : index;
    if (mode == cudaAddressModeClamp || !is_normalised) return std::clamp(index, 0L, size - 1);
    const long period = mode == cudaAddressModeWrap ? size : 2 * size,
               within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

double channel_at(const Texture& texture, const char* bytes) {
    const int bits = texture.format.x;
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, bits / 8);
    if (texture.format.f == cudaChannelFormatKindFloat) {
        return bits == 16 ? __half2float(__ushort_as_half(word)) : same_bits<float>(word);
    }
    const bool is_signed = texture.format.f == cudaChannelFormatKindSigned;
    const double range = std::ldexp(1, bits), value = is_signed && word >= range / 2 ? word - range : word;
    if (texture.how.readMode == cudaReadModeElementType) return value;
    return std::max(value / (range / (is_signed ? 2 : 1) - 1), -1.0);
}

void add_texel(Texel& sum, double weight, const Texture& texture, long x, long y, void* pc) {
    const cudaTextureDesc& how = texture.how;
    const long column =
        place_of(x, static_cast<long>(texture.width), how.addressMode[0], how.normalizedCoords != 0);
    const long row =
        place_of(y, static_cast<long>(texture.height), how.addressMode[1], how.normalizedCoords != 0);
    if (weight == 0) return;
    const std::size_t bytes = texel_bytes(texture.format), channel_bytes = texture.format.x / 8;
    const bool is_border = column < 0 || row < 0;
    const char* texel = is_border ? nullptr : texture.memory + row * texture.pitch + column * bytes;
    if (!is_border) observe({Touch::Load, texel, bytes, pc});
    for (std::size_t i = 0; i < bytes / channel_bytes; ++i) {
        sum.channels[i] +=
            weight * (is_border ? how.borderColor[i] : channel_at(texture, texel + i * channel_bytes));
    }
}

// Empty if the texture can be made.
std::string flaw_of(const Texture& texture, cudaResourceType type) {
    const cudaDeviceProp gpu;
    if (texture.format.x == 0 || texture.format.f == cudaChannelFormatKindNone) {
        return "its channel format is empty. Set it with cudaCreateChannelDesc<float>(), or the type that "
               "you use.";
    }
    if (find_region(texture.memory) == nullptr) return "a texture needs device memory.";
    if (type == cudaResourceTypePitch2D && texture.pitch % gpu.texturePitchAlignment != 0) {
        return "a texture's pitch must be a multiple of " + std::to_string(gpu.texturePitchAlignment) +
               " bytes. cudaMallocPitch gives such a one.";
    }
    return "";
}

}  // namespace

Texel fetch_texel(cudaTextureObject_t handle, float x, float y, int dimensions) {
    const OutsideKernel outside;
    const auto found = textures().find(handle);
    if (found == textures().end()) {
        die_of_fault(describe_thread() +
                     " uses a texture object that has not been created, or is already destroyed.");
    }
    Texture texture = found->second;
    void* pc = __builtin_return_address(0);
    if (dimensions < 2) texture.how.addressMode[1] = cudaAddressModeClamp;
    if (dimensions == 0) {
        texture.how = {{cudaAddressModeBorder, cudaAddressModeClamp},
                       cudaFilterModePoint,
                       texture.how.readMode,
                       0,
                       {},
                       0};
    }
    if (texture.how.normalizedCoords != 0) {
        x *= static_cast<float>(texture.width);
        y *= static_cast<float>(texture.height);
    }

    Texel sum{};
    if (texture.how.filterMode == cudaFilterModePoint) {
        add_texel(sum, 1, texture, dimensions == 0 ? same_bits<int>(x) : std::lrint(std::floor(x)),
                  std::lrint(std::floor(y)), pc);
        return sum;
    }
    constexpr double STEPS = 256;  // the GPU keeps the share of each neighbour in eight bits
    const double left = std::floor(x - 0.5), top = std::floor(y - 0.5);
    const double across = std::rint((x - 0.5 - left) * STEPS) / STEPS,
                 down = std::rint((y - 0.5 - top) * STEPS) / STEPS;
    for (const int j : {0, 1}) {
        for (const int i : {0, 1}) {
            add_texel(sum, (i == 0 ? 1 - across : across) * (j == 0 ? 1 - down : down), texture,
                      std::lrint(left) + i, std::lrint(top) + j, pc);
        }
    }
    return sum;
}

}  // namespace emu

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, std::size_t width,
                            std::size_t height, unsigned /*flags*/) {
    *array = new cudaArray{*format, width, std::max<std::size_t>(height, 1)};
    emu::Region* region = emu::map_region(emu::Space::Device, (*array)->pitch() * (*array)->height);
    if (region == nullptr) return emu::fail(cudaErrorMemoryAllocation);
    emu::make_fresh(*region);
    emu::close_to_the_host(*region);
    (*array)->memory = region->begin;
    return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    const cudaError_t status = array == nullptr ? cudaSuccess : cudaFree(array->memory);
    delete array;
    return status;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                                std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                cudaMemcpyKind kind) {
    return emu::copy_rows(to->from(byte, row), {from, pitch}, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                                     std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
    return emu::copy_rows(to->from(byte, row), {from, pitch}, row_bytes, rows, kind, &stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, std::size_t pitch, cudaArray_const_t from, std::size_t byte,
                                  std::size_t row, std::size_t row_bytes, std::size_t rows,
                                  cudaMemcpyKind kind) {
    return emu::copy_rows({to, pitch}, from->from(byte, row), row_bytes, rows, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, std::size_t byte, std::size_t row, const void* from,
                              std::size_t bytes, cudaMemcpyKind kind) {
    return emu::copy_rows({to->from(byte, row).first, bytes}, {from, bytes}, bytes, 1, kind);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* how, const cudaResourceViewDesc* view) {
    if (view != nullptr || resource->resType == cudaResourceTypeMipmappedArray) {
        emu::lacks("views and mipmaps of textures");
    }
    emu::Texture texture{};
    if (resource->resType == cudaResourceTypeArray) {
        const cudaArray* array = resource->res.array.array;
        if (array == nullptr) {
            return emu::fail(cudaErrorInvalidResourceHandle,
                             "the resource names no array. Is its resType set?");
        }
        texture = {array->format, array->memory, array->width, array->height, array->pitch(), *how};
    } else if (resource->resType == cudaResourceTypeLinear) {
        const auto& line = resource->res.linear;
        texture = {line.desc,
                   static_cast<char*>(line.devPtr),
                   line.sizeInBytes / std::max<std::size_t>(emu::texel_bytes(line.desc), 1),
                   1,
                   line.sizeInBytes,
                   *how};
    } else {
        const auto& plane = resource->res.pitch2D;
        texture = {plane.desc,         static_cast<char*>(plane.devPtr),
                   plane.width,        plane.height,
                   plane.pitchInBytes, *how};
    }
    if (const std::string flaw = emu::flaw_of(texture, resource->resType); !flaw.empty()) {
        return emu::fail(cudaErrorInvalidValue, flaw);
    }
    static cudaTextureObject_t count = 0;
    emu::textures()[*handle = ++count] = texture;
    return cudaSuccess;
}

// Kernels that were launched before may still use it.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    emu::enqueue(nullptr, [handle] { emu::textures().erase(handle); });
    return cudaSuccess;
}
