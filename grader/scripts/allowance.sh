#!/bin/bash
# Prints what this job may use: its processors, and its memory in MB. Slurm, a container and the machine each set limits.
cpus=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
megabytes=$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)

# lower NAME LIMIT [UNIT]. What is no positive number sets no limit.
lower() { [[ ! $2 =~ ^[1-9][0-9]*$ ]] || (($2 / ${3:-1} >= ${!1})) || printf -v "$1" %d $(($2 / ${3:-1})); }

lower cpus "${SLURM_CPUS_ON_NODE:-}"
lower megabytes "${SLURM_MEM_PER_NODE:-}"
lower megabytes $((${SLURM_MEM_PER_CPU:-0} * ${SLURM_CPUS_ON_NODE:-1}))

# A control group is bound by its parents' limits too.
while IFS=: read -r _ controllers group; do
    case $controllers in
    '') root=/sys/fs/cgroup file=memory.max ;;
    *memory*) root=/sys/fs/cgroup/memory file=memory.limit_in_bytes ;;
    *) continue ;;
    esac
    while true; do
        [ ! -r "$root$group/$file" ] || lower megabytes "$(<"$root$group/$file")" $((1 << 20))
        [[ $group == /* ]] || break
        group=${group%/*}
    done
done </proc/self/cgroup

echo "$cpus $megabytes"
