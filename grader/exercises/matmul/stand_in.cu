// The baseline is the last stage, so `make dist` ships its recorded time, and this to compare large results
// with.
#include "../../../solutions/matmul/1_naive.cu"
