// What a worker sees of a call when the PTX interpreter stands in for the GPU.
#include "grader/runtime/worker/observer.hpp"

#include "grader/runtime/interpreter/device.hpp"

using interpreter::Device;

void start_intercepting(const CallOptions& options) {
    Device::only().start_call(options.instruction_budget);
}

Intercepted stop_intercepting() {
    Intercepted seen;
    seen.profile = Device::only().profile();
    return seen;
}

std::string settle_device() {
    return "";  // every launch has ended when it returns
}

std::string start_trace(const CallOptions& /*options*/) {
    return "";
}

std::vector<Activity> stop_trace() {
    return Device::only().activities;
}
