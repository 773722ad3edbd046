// Small owners of CUDA resources. Each releases what it holds when it goes out of scope, even when
// a CUCH throws. Destructors must not throw, which is why their calls are the only unchecked ones.
#pragma once

#include <cstddef>
#include <vector>

#include "cuch.hpp"

class NotCopyable {
public:
    NotCopyable() = default;
    NotCopyable(const NotCopyable&) = delete;
    NotCopyable& operator=(const NotCopyable&) = delete;
};

// Device memory: `count` elements that are not initialised, or a copy of a vector.
template <typename T>
class DeviceBuffer : NotCopyable {
public:
    explicit DeviceBuffer(std::size_t count) : bytes_(count * sizeof(T)) { CUCH(cudaMalloc(&data_, bytes_)); }
    explicit DeviceBuffer(const std::vector<T>& host) : DeviceBuffer(host.size()) { upload(host.data()); }
    ~DeviceBuffer() { cudaFree(data_); }

    T* data() const { return data_; }
    std::size_t bytes() const { return bytes_; }

    void upload(const T* host) { CUCH(cudaMemcpy(data_, host, bytes_, cudaMemcpyHostToDevice)); }
    void download(T* host) const { CUCH(cudaMemcpy(host, data_, bytes_, cudaMemcpyDeviceToHost)); }

private:
    T* data_ = nullptr;
    std::size_t bytes_;
};

// A queue of GPU work. Work in one stream runs in order; different streams may overlap.
class Stream : NotCopyable {
public:
    Stream() { CUCH(cudaStreamCreate(&stream_)); }
    ~Stream() { cudaStreamDestroy(stream_); }
    operator cudaStream_t() const { return stream_; }

private:
    cudaStream_t stream_ = nullptr;
};

// A marker in a stream. The GPU notes the time when it gets there.
class Event : NotCopyable {
public:
    Event() { CUCH(cudaEventCreate(&event_)); }
    ~Event() { cudaEventDestroy(event_); }
    operator cudaEvent_t() const { return event_; }

private:
    cudaEvent_t event_ = nullptr;
};

// The GPU's clock: times the work that is put into `stream` between start() and stop().
class GpuTimer {
public:
    void start(cudaStream_t stream = nullptr) { CUCH(cudaEventRecord(start_, stream)); }
    void stop(cudaStream_t stream = nullptr) { CUCH(cudaEventRecord(stop_, stream)); }

    // Waits until the GPU has reached stop().
    double elapsed_ms() const {
        float ms = 0;
        CUCH(cudaEventSynchronize(stop_));
        CUCH(cudaEventElapsedTime(&ms, start_, stop_));
        return ms;
    }

private:
    Event start_;
    Event stop_;
};

// Pins host memory that already exists, so that the GPU can copy it directly and asynchronously.
class PinnedRegion : NotCopyable {
public:
    PinnedRegion(const void* host, std::size_t bytes) : host_(const_cast<void*>(host)) {
        CUCH(cudaHostRegister(host_, bytes, cudaHostRegisterDefault));
    }
    ~PinnedRegion() { cudaHostUnregister(host_); }

private:
    void* host_;
};
