mean_PROGRAM := cuda-mean-filter
