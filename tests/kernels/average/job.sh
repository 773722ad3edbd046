#!/bin/bash
#SBATCH --account=nprg058s
#SBATCH --partition=gpu-short-teach
#SBATCH --time=03:00:00
#SBATCH --mem=5G
#SBATCH --gpus=1

module load cuda
srun ./cuda-average-filter cuda 15 data/photos/camera.png build/camera-average.png
