sobel_PROGRAM := cuda-sobel
# The most of a solution, in per cent, that `make dist` lets this folder hold.
sobel_GIVEN := 85
