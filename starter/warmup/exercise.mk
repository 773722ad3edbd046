warmup_PROGRAM := cuda-warmup
