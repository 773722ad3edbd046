// What CUDA does, checked on a real GPU, the emulator and the PTX interpreter alike, so that they cannot
// drift apart.
#pragma once

#include <cuda_runtime.h>

#include <vector>

#include "starter/common/lab.hpp"

#define EXPECT(...)         \
    ((__VA_ARGS__) ? void() \
                   : throw std::runtime_error("line " + std::to_string(__LINE__) + ": " #__VA_ARGS__))

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

using Tests = std::vector<std::pair<const char*, void (*)()>>;
inline Tests& all_tests() {
    static Tests all;
    return all;
}

inline bool add_tests(const Tests& tests) {
    all_tests().insert(all_tests().end(), tests.begin(), tests.end());
    return true;
}

template <typename T, typename Launch>
std::vector<T> output_of(std::size_t count, Launch launch) {
    std::vector<T> host(count);
    const DeviceBuffer<T> device(host);
    launch(device.data());
    CUCH(cudaGetLastError());
    device.download(host.data());
    return host;
}
