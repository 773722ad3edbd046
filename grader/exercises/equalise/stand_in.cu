// The baseline is the last stage, so `make dist` ships its recorded time, and this to compare large results
// with.
#include "../../../solutions/equalise/1_atomic.cu"
