#!/bin/bash
# Times class grading on a Moodle download of tiny submissions: answers and a job script each, so nothing is compiled.
# The second run finds everything graded, and so times intake and reporting alone.
#   bench/class.sh STUDENTS [SLURM=1 ...]
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for id in $(seq "${1:?how many students?}"); do
    folder="$work/class/Student ${id}_${id}_assignsubmission_file"
    mkdir -p "$folder"
    sed "s/03:00:00/0$((2 + id % 2)):00:00/" solutions/average/job.sh >"$folder/job.sh"
    echo "# Student $id. The same files would be graded only once." >>"$folder/job.sh"
    sed "s/^(your answer)/The answer of student $id./" starter/answers.md >"$folder/answers.md"
done
python3 -m zipfile --create "$work/class.zip" "$work/class"

make -s harness-checked
for run in first second; do
    /usr/bin/time -f "$run run: %e s, of CPU time %U + %S s, %M kB" make grade-class BACKEND=cpu EXERCISE=average \
        SUBMISSIONS="$work/class.zip" OUT="$work/out" "${@:2}" | grep -E '^Slurm|students'
done
echo "Students by total:"
tail -n +2 "$work/out/grades.csv" | cut -d, -f2 | sort -n | uniq -c
