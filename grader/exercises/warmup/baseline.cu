// The baseline is an answer, so `make dist` ships it compiled.
#include "../../../solutions/warmup/1_naive.cu"
