// The floor: every sample read once and written once.
#include "average.hpp"
#include "bench/peers.hpp"

void cuda_average(const Image<uint8_t>& src, Image<uint8_t>& dest, int /*halfwindow*/) {
    run_copy(src, dest);
}
