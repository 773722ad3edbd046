// __constant__, __device__ and __managed__ variables.
#include "copies.hpp"
#include "emu/launch.h"
#include "faults.hpp"
#include "scheduler.hpp"

namespace emu {
namespace {

bool has_unknown_symbols = false;

Region* find_symbol(const void* address) {
    Region* region = find_region(address);
    if (region != nullptr && region->begin == address && region->margin == 0 &&
        region->space != Space::Registered) {
        return region;
    }
    fail(cudaErrorInvalidSymbol,
         "this is not a __constant__ or __device__ variable. Pass the variable itself, by its bare name: no "
         "&, no "
         "cast, no quotes and no index. Memory from cudaMalloc takes cudaMemcpy.");
    return nullptr;
}

cudaError_t copy_symbol(const void* symbol, std::size_t offset, const void* other, std::size_t bytes,
                        bool to_symbol, cudaMemcpyKind kind, const cudaStream_t* stream) {
    Region* region = find_symbol(symbol);
    if (region == nullptr) return cudaErrorInvalidSymbol;
    if (kind == (to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice)) {
        return fail(cudaErrorInvalidMemcpyDirection, "the direction is the opposite of the call's.");
    }
    Rows variable(region->begin + offset, bytes, true);
    variable.region = region;
    return to_symbol ? copy_rows(variable, {other, bytes}, bytes, 1, kind, stream)
                     : copy_rows({other, bytes}, variable, bytes, 1, kind, stream);
}

}  // namespace

bool declare_symbol(const volatile void* address, std::size_t bytes, const char* name, char qualifier,
                    bool is_const) {
    const OutsideKernel outside;
    void* begin = const_cast<void*>(address);
    if (find_region(begin) != nullptr) return true;
    Region& region = adopt_region(qualifier == 'm' ? Space::Managed : Space::Symbol, begin, bytes);
    region.name = name;
    region.symbol.is_constant = qualifier == 'c' || is_const;
    if (region.space == Space::Symbol && !is_const) {
        region.symbol.other.assign(region.begin, region.begin + bytes);
    }
    const bool is_initialised =
        std::any_of(region.begin, region.begin + bytes, [](char byte) { return byte != 0; });
    if (is_initialised || is_const) region.copied_end = bytes;
    return true;
}

bool allow_unknown_symbols() {
    return has_unknown_symbols = true;
}

const void* symbol_at(const volatile void* address, std::size_t bytes) {
    const void* begin = const_cast<const void*>(address);
    if (has_unknown_symbols && is_in_the_program(begin)) declare_symbol(address, bytes, "", 'd', false);
    return begin;
}

}  // namespace emu

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
    return emu::copy_symbol(symbol, offset, from, bytes, true, kind, nullptr);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return emu::copy_symbol(symbol, offset, from, bytes, true, kind, &stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                 cudaMemcpyKind kind) {
    return emu::copy_symbol(symbol, offset, to, bytes, false, kind, nullptr);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return emu::copy_symbol(symbol, offset, to, bytes, false, kind, &stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    emu::Region* region = emu::find_symbol(symbol);
    if (region == nullptr) return cudaErrorInvalidSymbol;
    region->symbol.address_was_taken = true;
    *address = region->begin;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
    const emu::Region* region = emu::find_symbol(symbol);
    if (region == nullptr) return cudaErrorInvalidSymbol;
    *bytes = region->bytes;
    return cudaSuccess;
}
