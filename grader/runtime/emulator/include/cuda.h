// Students include this out of habit. Every header that only repeats a part of cuda_runtime.h is a link to
// it, so that a real toolkit on g++'s path is never reached.
#include "cuda_runtime.h"
