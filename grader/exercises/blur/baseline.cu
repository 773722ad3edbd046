// The baseline is an answer, so `make dist` ships it compiled.
#include "../../../solutions/blur/1_naive.cu"
