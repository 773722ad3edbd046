// Points, directions and colours. Everything here works in kernels and on the host.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ inline
#else
#define HOST_DEVICE inline
#endif

struct Vec3 {
    float x, y, z;
};

// clang-format off
HOST_DEVICE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HOST_DEVICE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HOST_DEVICE Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
HOST_DEVICE Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HOST_DEVICE Vec3 operator*(Vec3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
HOST_DEVICE Vec3 operator*(float factor, Vec3 a) { return a * factor; }
HOST_DEVICE void operator+=(Vec3& a, Vec3 b) { a = a + b; }

HOST_DEVICE float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HOST_DEVICE float length(Vec3 a) { return sqrtf(dot(a, a)); }
HOST_DEVICE Vec3 normalise(Vec3 a) { return a * (1 / length(a)); }
HOST_DEVICE Vec3 mix(Vec3 a, Vec3 b, float share_of_b) { return a + (b - a) * share_of_b; }
// clang-format on

HOST_DEVICE Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
