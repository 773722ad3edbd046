// Treats each plane of a picture as a plain array, so that the three operations can be seen.
#include <algorithm>

#include "../common/command_line.hpp"
#include "../common/image_io.hpp"
#include "../common/planes.hpp"
#include "warmup.hpp"

namespace {

Task parse_task(const std::string& name) {
    if (name == "add") return {Operation::Add, 0.25f, 0};
    if (name == "fade") return {Operation::Fade, 0.5f, 0};
    if (name == "fade-above") return {Operation::FadeAbove, 0.5f, 0.6f};
    throw UsageError("the operation must be add, fade or fade-above, not '" + name + "'");
}

}  // namespace

int main(int argc, char** argv) {
    return run_program(argc, argv, {"add|fade|fade-above", "IN"}, [](const Command& command) {
        const Task task = parse_task(command.arguments[0]);
        return filter_planes<float>(read_image(command.arguments[1]), [&](const auto& plane, auto& result) {
            const std::vector<float> src(plane.data(), plane.data() + plane.size());
            std::vector<float> dest(src.size());
            command.call(serial_warmup, cuda_warmup, src, dest, task);
            std::copy(dest.begin(), dest.end(), result.data());
        });
    });
}
