#!/bin/bash
# An instructor's commands against a real Slurm, as an ordinary user on a front end that has no compiler. The
# partition is hidden and allows two hours, and an array holds three tasks. The GPUs are pretended, so the emulator grades.
set -euxo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"; scontrol update PartitionName=gpu-short-teach Hidden=NO MaxTime=INFINITE' EXIT
scontrol update PartitionName=gpu-short-teach Hidden=YES MaxTime=2:00:00

mkdir -p "$work"/{lab,class/{right,wrong,stub,empty}}
bash .ci/copy_lab.sh "$work/lab" build
cp tests/kernels/warmup/plain.cu "$work/class/right/cuda_warmup.cu"
sed 's/> threshold/>= threshold/' tests/kernels/warmup/plain.cu >"$work/class/wrong/cuda_warmup.cu"
cp starter/warmup/cuda_warmup.cu "$work/class/stub"
touch "$work/class/empty/README"
chown -R nobody "$work"
cd "$work/lab"
rm build/host/bin/grader

# The compute node, which is this machine too, still sees the compiler.
on_front_end() {
    unshare --mount bash -c "mount --bind /dev/null $(realpath "$(command -v g++)") && exec \"\$@\"" _ \
        setpriv --reuid=nobody --regid=nogroup --clear-groups \
        env HOME="$work" USER=nobody LOGNAME=nobody PATH=/usr/bin:/bin timeout 600 "$@"
}
grade_class() { on_front_end make grade-class BACKEND=cpu EXPLAIN=off OUT="$work/out" "$@"; }
totals() { cut -d, -f1,2 "$work/out/grades.csv" | xargs; }

# The model job script asks for three hours, and still starts.
job=$(on_front_end sbatch --parsable --hold --output=/dev/null solutions/average/job.sh)
scontrol show job "$job" | tr -d '\n' | grep -E 'TimeLimit=03:00:00.*MinMemoryNode=5G.*gpu:1'
scontrol release "$job"
timeout 60 bash -c "until scontrol show job $job | grep -q BatchHost=; do sleep 0.5; done"

# Slurm takes a task back while it runs, and holds it.
{
    until task=$(squeue --all --noheader --array --states=running --format=%i | grep -m 1 _1); do sleep 0.1; done
    scontrol requeuehold "$task"
} &
grade_class SLURM=1 EXERCISE=warmup SUBMISSIONS="$work/class" | tee "$work/log"
wait $!
[ "$(grep -c '^Slurm job array' "$work/log")" -eq 3 ]
grep -E '^  [1-3]/4, [1-3] left, about' "$work/log"
[ "$(totals)" = "student,total empty,0 right,4 stub,0 wrong,2" ]

printf 'student;criterion;points;comment\nwrong;adjustment;0,5;\n' >"$work/marks.csv"
grade_class MARKS="$work/marks.csv"
[ "$(totals)" = "student,total empty,0 right,4 stub,0 wrong,2.5" ]
grade_class UNDO=1
[ "$(totals)" = "student,total empty,0 right,4 stub,0 wrong,2" ]

# An upheld appeal reopens a criterion, which the front end cannot grade and a job can.
mkdir -p "$work/blur/wrong"
sed 's|sum / weight_sum|& + (width == 67)|' tests/kernels/blur/plain.cu >"$work/blur/wrong/cuda_blur.cu"
grade_class SLURM=1 EXERCISE=blur SUBMISSIONS="$work/blur"
printf 'student,criterion,points\nwrong,blur/correct,6\n' >"$work/appeal.csv"
{ grade_class MARKS="$work/appeal.csv" 2>&1 || true; } | tee /dev/stderr | grep 'add SLURM=1'
grade_class MARKS="$work/appeal.csv" SLURM=1
[ "$(totals)" = "student,total empty,0 right,4 stub,0 wrong,9" ]

# A job that can never start is dropped, with the reason.
{ grade_class SLURM=1 EXERCISE=warmup SBATCH_OPTIONS=--time=180 2>&1 || true; } | tee /dev/stderr | grep -E 'never start.*Partition(TimeLimit|Config)'

# Calibration starts a job on each of the nodes. Here that lacks nvcc.
{ on_front_end make calibrate SLURM=1 CARD_NODES="$(hostname -s)" 2>&1 || true; } | tee /dev/stderr | grep 'There is no nvcc'
