// The baseline is an answer, so `make dist` ships it compiled.
#include "../../../solutions/raytracer/3_bounces.cu"
