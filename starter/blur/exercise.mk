blur_PROGRAM := cuda-blur-stencil
