#define SOBEL_FP16
#include "../../solutions/sobel/2_precision.cu"
