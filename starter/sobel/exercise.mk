sobel_PROGRAM := cuda-sobel
