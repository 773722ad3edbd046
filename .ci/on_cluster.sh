#!/bin/bash
# A student's and an instructor's commands against a real Slurm, after `make dist`.
#   on_cluster.sh CUDA_12_ROOT
set -euxo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# The student is an ordinary user, and this network namespace leads nowhere.
tar -xzf build/cuda-lab.tar.gz -C "$work"
chmod -R a-w "$work/cuda-lab"
install -d -o nobody "$work/home"
line=$(grep -m 1 -xE 'srun .* make' handout.md)
setpriv --reuid=nobody --regid=nogroup --clear-groups env -i HOME="$work/home" SLURM_CONF="$SLURM_CONF" PATH="$1/bin:/usr/bin:/bin" \
    timeout 300 bash -exc "cd; cp -r $work/cuda-lab lab; cd lab; $line
        ./cuda-blur-stencil serial 5 data/photos/camera.png build/camera.pbm
        ./cuda-blur-stencil cuda 5 data/photos/camera.png build/camera.pbm 2>&1 | grep srun
        make build/gpu/workers/blur/baseline"

# sbatch itself takes the model job script, and reads from it what the grader does.
job=$(sbatch --parsable --hold solutions/average/job.sh)
scontrol show job "$job" | tr -d '\n' | grep -E 'TimeLimit=03:00:00.*MinMemoryNode=5G.*gpu:1'
scancel "$job"

# Five students, and an array holds three. The GPUs are pretended, so the emulator grades.
mkdir -p "$work"/class/{right,wrong,stub,crash,empty}
cp tests/kernels/blur/tiled.cu "$work/class/right/cuda_blur.cu"
sed 's/__syncthreads();//' tests/kernels/blur/tiled.cu >"$work/class/wrong/cuda_blur.cu"
cp starter/blur/cuda_blur.cu "$work/class/stub"
sed 's/CUCH(cudaSetDevice(0));/abort();/' starter/blur/cuda_blur.cu >"$work/class/crash/cuda_blur.cu"
touch "$work/class/empty/README"
timeout 300 make grade-class SLURM=1 BACKEND=cpu EXPLAIN=off EXERCISE=blur SUBMISSIONS="$work/class" OUT="$work/out" | tee "$work/log"
[ "$(grep -c '^Slurm job array' "$work/log")" -eq 2 ]
[ "$(cut -d, -f1,2 "$work/out/grades.csv" | xargs)" = "student,total crash,0 empty,0 right,10 stub,0 wrong,0" ]
