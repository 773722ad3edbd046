#include "../../../starter/tally/cuda_tally.cu"
