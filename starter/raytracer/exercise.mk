raytracer_PROGRAM := cuda-raytracer
