#include "../common/command_line.hpp"
#include "../common/image_io.hpp"
#include "../common/planes.hpp"
#include "sobel.hpp"

int main(int argc, char** argv) {
    return run_program(argc, argv, {"IN"}, [](const Command& command) {
        return filter_rgb(read_image(command.arguments[0]), [&](const auto& src, auto& dest) {
            command.call(serial_sobel, cuda_sobel, src, dest);
        });
    });
}
