#include "../common/command_line.hpp"
#include "../common/image_io.hpp"
#include "../common/planes.hpp"
#include "mean.hpp"

int main(int argc, char** argv) {
    return run_program(argc, argv, {"HALFWINDOW", "IN"}, [](const Command& command) {
        const int halfwindow = parse_radius(command.arguments[0]);
        return filter_planes<uint8_t>(read_image(command.arguments[1]), [&](const auto& src, auto& dest) {
            command.call(serial_mean, cuda_mean, src, dest, halfwindow);
        });
    });
}
