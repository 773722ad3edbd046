// What every exercise shares whose output pixel depends on a window of input pixels.
#pragma once

#include "grader/core/exercise.hpp"

class Stencil : public Exercise {
public:
    // `fixed_radius` is for a function that takes none.
    Stencil(const std::string& name, const std::string& radius_name, int sample_radius, SampleType type,
            int channels, int fixed_radius = 0);

    Job make_job(const Case& input) const override;
    Hints diagnose(Examiner& examiner, const Trial& failure) const override;
    Image<uint8_t> show(const std::string& source, int radius, const Run& run) const override;

    // How far the window reaches from its centre.
    int reach(int radius) const { return facts.radius_name.empty() ? fixed_radius_ : radius; }

    static Job job_for(Array input, int radius);

protected:
    template <typename T, typename Serial>
    static Array run_serial(const Job& job, Serial serial) {
        Image<T> dest(job.output.width, job.output.height, job.output.channels);
        serial(job.input.image<T>(), dest);
        return Array(dest);
    }

private:
    SampleType type_;
    int channels_, fixed_radius_;
};

// A file, or for WIDTHxHEIGHT a sample photograph mirrored over and over to that size.
Image<uint8_t> load_or_generate(const std::string& source);
