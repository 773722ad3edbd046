#include <cstdio>
#include <utility>

#include "emu/control.h"
#include "grader/worker/observer.hpp"

namespace {

std::vector<Activity> activities;

void record(const emu::Operation& operation) {
    constexpr Step STEP_OF_KIND[] = {Kernel, Upload, Download, DeviceCopy, Fill, NoStep};
    const dim3 grid = operation.grid, block = operation.block;
    Activity activity{
        STEP_OF_KIND[operation.kind], operation.start_ns,         operation.end_ns, operation.bytes,
        {grid.x, grid.y, grid.z},     {block.x, block.y, block.z}};
    std::snprintf(activity.name, sizeof activity.name, "%s", operation.name);
    if (activity.step != NoStep) activities.push_back(activity);
}

}  // namespace

void start_trace(const CallOptions& options) {
    emu::set_thread_order(static_cast<emu::ThreadOrder>(options.thread_order));
    emu::operation_listener = options.trace ? record : nullptr;
}

std::vector<Activity> stop_trace() {
    return std::exchange(activities, {});
}
