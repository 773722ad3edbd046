// The emulator plays a GPU, so that what the grader does only on a GPU is tested without one.
#pragma once

#include "tests/support.hpp"

// The code for the "GPU" is built with PRETENDED_GPU defined, and the cross-check's without. Under a
// sanitizer, the code finds its name in SANITIZER_TOOL.
class PretendedGpu {
public:
    // `facts` are further lines of the GPU's probe.
    explicit PretendedGpu(const Variant& baseline, const std::string& facts = "");

    // Replaces the value of a key of harness.ini.
    void set(const std::string& key, const std::string& value) const;

    // Builds a worker, such as that of a solution.
    void add_worker(const Variant& variant, const std::string& name) const;

    Report grade(const Variant& variant, const std::string& only = "correct") const;

    const ScratchFolder folder;
};

inline Report grade_on_pretended_gpu(const Variant& variant, const Variant& baseline,
                                     const std::string& facts = "", const std::string& only = "correct") {
    return PretendedGpu(baseline, facts).grade(variant, only);
}

// The right warm-up and blur, with sizes that the emulator can compute in full.
Variant short_warmup();
Variant short_blur();
