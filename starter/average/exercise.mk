average_PROGRAM := cuda-average-filter
average_EXTRA_FILES := job.sh
# The most of a solution, in per cent, that `make dist` lets this folder hold.
average_GIVEN := 55
