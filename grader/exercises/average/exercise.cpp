#include "grader/diagnosis/stencil.hpp"
#include "starter/average/average.hpp"

namespace {

class Average : public Stencil {
public:
    Average() : Stencil("average", "half-window", /*sample_radius=*/7, SampleType::Byte, /*channels=*/1) {}

    Array reference(const Job& job) const override {
        return run_serial<uint8_t>(
            job, [&](const auto& src, auto& dest) { serial_average(src, dest, job.arguments.radius); });
    }
};

const bool registered = register_exercise<Average>();

}  // namespace
