// What every exercise's header brings in. The CUDA parts are for .cu files only, so that the serial
// code builds without a toolkit.
#pragma once

#include "errors.hpp"
#include "image.hpp"
#include "stopwatch.hpp"

#ifdef __CUDACC__
#include "cuch.hpp"
#include "owners.hpp"
#endif
