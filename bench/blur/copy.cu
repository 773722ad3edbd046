// The floor: every sample read once and written once.
#include "blur.hpp"
#include "bench/peers.hpp"

void cuda_blur(const Image<float>& src, Image<float>& dest, int /*radius*/) {
    run_copy(src, dest);
}
