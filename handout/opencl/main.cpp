// `make opencl`: runs the kernel of a .cl file on every OpenCL device, and compares it with serial code.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "handout/opencl/opencl_mirror.hpp"
#include "starter/common/files.hpp"

namespace {

constexpr std::size_t LENGTHS[] = {1, 64, 65, 100003};

// A platform is one vendor's OpenCL. Having none, or no device on one, counts as an error in these calls.
std::vector<cl_device_id> all_devices() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
        devices.resize(devices.size() + count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
              "clGetDeviceIDs");
    }
    return devices;
}

bool is_right(OpenClMirror& mirror, std::size_t length) {
    std::vector<float> src(length);
    std::iota(src.begin(), src.end(), 1.0f);
    std::vector<float> expected = src;
    for (std::size_t start = 0; start < length; start += OpenClMirror::GROUP_SIZE) {
        std::reverse(expected.data() + start,
                     expected.data() + std::min(start + OpenClMirror::GROUP_SIZE, length));
    }
    const bool agrees = mirror.run(src) == expected;
    std::printf("  length %zu: %s\n", length, agrees ? "right" : "WRONG");
    return agrees;
}

bool is_right_on(cl_device_id device, const std::string& source) {
    char name[1024] = {};
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr), "clGetDeviceInfo");
    std::printf("%s, against serial code:\n", name);
    OpenClMirror mirror(device, source);
    bool all_are_right = true;
    for (const std::size_t length : LENGTHS) all_are_right &= is_right(mirror, length);
    return all_are_right;
}

}  // namespace

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        const std::string source = read_file(argc > 1 ? argv[1] : "handout/opencl/mirror.cl");
        const std::vector<cl_device_id> devices = all_devices();
        if (devices.empty()) {
            throw std::runtime_error(
                "there is no OpenCL device here. Run this on a machine with a GPU, or install PoCL, which "
                "uses the CPU. Debian, Ubuntu: sudo apt install pocl-opencl-icd");
        }
        bool all_are_right = true;
        for (cl_device_id device : devices) all_are_right &= is_right_on(device, source);
        return all_are_right ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
