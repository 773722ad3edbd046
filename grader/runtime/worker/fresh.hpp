#pragma once

#include <cstring>

#include "grader/core/protocol.hpp"
#include "grader/core/random.hpp"

// Fills host memory as fresh device memory is to be.
inline void fill_fresh(char* memory, std::size_t bytes, Fresh kind) {
    constexpr unsigned char BYTE_OF_KIND[] = {DEVICE_POISON, 0x00, 0xFF, 0x7F};
    if (kind != Fresh::Noise) {
        std::memset(memory, BYTE_OF_KIND[static_cast<int>(kind)], bytes);
        return;
    }
    Random random(bytes);
    for (std::size_t i = 0; i < bytes; ++i) memory[i] = static_cast<char>(random.next());
}
