blur_PROGRAM := cuda-blur-stencil
# The most of a solution, in per cent, that `make dist` lets this folder hold.
blur_GIVEN := 25
