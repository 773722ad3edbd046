raytracer_PROGRAM := cuda-raytracer
# The most of a solution, in per cent, that `make dist` lets this folder hold.
raytracer_GIVEN := 35
