average_PROGRAM := cuda-average-filter
average_EXTRA_FILES := job.sh
