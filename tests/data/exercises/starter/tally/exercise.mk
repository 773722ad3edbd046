tally_PROGRAM := cuda-tally
