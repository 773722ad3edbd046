// The floor: every sample read once and written once.
#include "bench/peers.hpp"
#include "sobel.hpp"

void cuda_sobel(const Image<uint8_t>& src, Image<uint8_t>& dest) {
    run_copy(src, dest);
}
