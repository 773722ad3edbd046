#include <cstdlib>

#include "../common/command_line.hpp"
#include "../common/files.hpp"
#include "my_view_ray.hpp"

namespace {

void compare_my_rays(const Scene& scene, Image<uint8_t>& mine) {
    Image<uint8_t> serial = mine;
    serial_raytrace_with(my_view_ray, scene, mine);
    serial_raytrace(scene, serial);
    std::size_t differing = 0;
    for (std::size_t i = 0; i < mine.size(); ++i) {
        differing += std::abs(mine.data()[i] - serial.data()[i]) > 1;
    }
    std::printf("%.2f%% of your picture differs from the serial one. Rounding explains up to 0.2%%.\n",
                100.0 * differing / mine.size());
}

}  // namespace

int main(int argc, char** argv) {
    const bool my_rays = argc > 1 && std::string(argv[1]) == "my-rays";
    std::string serial = "serial";
    if (my_rays) argv[1] = serial.data();

    return run_program(argc, argv, {"SCENE"}, [&](const Command& command) {
        const Scene scene = parse_scene(read_file(command.arguments[0]), command.arguments[0]);
        Image<uint8_t> picture(scene.view.width, scene.view.height, 3);
        if (my_rays) {
            compare_my_rays(scene, picture);
        } else {
            command.call(serial_raytrace, cuda_raytrace, scene, picture);
        }
        return picture;
    });
}
