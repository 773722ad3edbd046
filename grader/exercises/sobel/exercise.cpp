#include "grader/diagnosis/stencil.hpp"
#include "starter/sobel/sobel.hpp"

namespace {

class Sobel : public Stencil {
public:
    Sobel()
        : Stencil("sobel", /*radius_name=*/"", /*sample_radius=*/0, SampleType::Byte, RGB, SOBEL_RADIUS) {}

    Array reference(const Job& job) const override { return run_serial<uint8_t>(job, serial_sobel); }
};

const bool registered = register_exercise<Sobel>();

}  // namespace
