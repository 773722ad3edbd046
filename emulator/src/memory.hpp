// The memory that the emulated card knows of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace emu {

enum class Space { Device, Freed, Managed, Pinned, Registered, Symbol, Shared };

// Fresh memory holds values that make a forgotten write show: a huge float, and in shared memory NaN.
constexpr unsigned char DEVICE_POISON = 0xCD;
constexpr unsigned char SHARED_POISON = 0xFF;

// One access to a byte of shared memory, for the race check.
struct Access {
    std::uint64_t barrier = 0;  // 0: never
    std::uint32_t warp_meeting = 0;
    std::int32_t thread = 0;
    void* pc = nullptr;
};

struct Region {
    Space space;
    char* begin;
    std::size_t bytes;     // that may be used
    std::size_t capacity;  // the most that `bytes` may become
    const char* name = "";
    std::uint64_t block = 0;                // shared: the last block that used it
    std::vector<bool> written{};            // device: by a copy, a fill or, in the checked build, a kernel
    std::vector<Access> reads{}, writes{};  // shared, in the checked build

    bool holds(const void* address, std::size_t size) const {
        const std::size_t offset = static_cast<const char*>(address) - begin;
        return offset <= bytes && size <= bytes - offset;
    }
    void mark_written(const void* address, std::size_t size);
};

// Each region that the emulator maps lies between two margins, so that a near miss harms nothing and is
// traced to its region. Returns null when memory is short.
Region* map_region(Space space, std::size_t bytes);

// The region at or near `address`.
Region* find_region(const void* address);

// As on a GPU, host code cannot touch device memory: it is open only while queued work runs.
void open_device_memory(bool open);

// Whether this is the checked build.
bool checks_every_access();

// Says what is wrong with touching `address`, from host or device code as the case may be.
std::string describe_bad_address(const void* address);

}  // namespace emu
