#include "grader/diagnosis/stencil.hpp"
#include "starter/mean/mean.hpp"

namespace {

class Mean : public Stencil {
public:
    Mean() : Stencil("mean", "half-window", /*sample_radius=*/7, SampleType::Byte, /*channels=*/1) {}

    Array reference(const Job& job) const override {
        return run_serial<uint8_t>(
            job, [&](const auto& src, auto& dest) { serial_mean(src, dest, job.arguments.radius); });
    }
};

const bool registered = register_exercise<Mean>();

}  // namespace
