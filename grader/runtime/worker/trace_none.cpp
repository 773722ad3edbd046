// For a toolkit without CUPTI, such as pip's.
#include "grader/runtime/worker/observer.hpp"

std::string start_trace(const CallOptions& options) {
    return options.trace ? "this toolkit has none" : "";
}

std::vector<Activity> stop_trace() {
    return {};
}
