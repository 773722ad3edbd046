warmup_PROGRAM := cuda-warmup
# The most of a solution, in per cent, that `make dist` lets this folder hold.
warmup_GIVEN := 60
