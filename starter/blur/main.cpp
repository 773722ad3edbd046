#include "../common/command_line.hpp"
#include "../common/image_io.hpp"
#include "../common/planes.hpp"
#include "blur.hpp"

int main(int argc, char** argv) {
    return run_program(argc, argv, {"RADIUS", "IN"}, [](const Command& command) {
        const int radius = parse_radius(command.arguments[0]);
        return filter_planes<float>(read_image(command.arguments[1]), [&](const auto& src, auto& dest) {
            command.call(serial_blur, cuda_blur, src, dest, radius);
        });
    });
}
