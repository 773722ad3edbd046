// The floor: every sample read once and written once.
#include "bench/peers.hpp"
#include "blur.hpp"

void cuda_blur(const Image<float>& src, Image<float>& dest, int /*radius*/) {
    run_copy(src, dest);
}
