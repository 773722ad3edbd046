#include "grader/diagnosis/stencil.hpp"
#include "starter/blur/blur.hpp"

namespace {

class Blur : public Stencil {
public:
    Blur() : Stencil("blur", "radius", /*sample_radius=*/5, SampleType::Float, /*channels=*/1) {}

    Array reference(const Job& job) const override {
        return run_serial<float>(
            job, [&](const auto& src, auto& dest) { serial_blur(src, dest, job.arguments.radius); });
    }
};

const bool registered = register_exercise<Blur>();

}  // namespace
