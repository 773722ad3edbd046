#!/bin/bash
# Your batch script. Submit it from the lab's top folder:  sbatch starter/average/job.sh
#
# TODO: ask Slurm for 3 hours, 5 GB of memory and one GPU.
# TODO: load the CUDA module.
# TODO: start ./cuda-average-filter through srun.
