// The baseline is an answer, so `make dist` ships it compiled.
#include "../../../solutions/average/1_naive.cu"
