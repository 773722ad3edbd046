// The baseline is an answer, so `make dist` ships it compiled.
#include "../../../solutions/mean/1_naive.cu"
