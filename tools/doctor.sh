#!/bin/bash
# The parts of `make doctor` that need neither a compiler nor a GPU.
#   doctor.sh job CPUS MEGABYTES | profiler [DRIVER_SETTINGS] | published CARD CAPABILITY

job() {
    local remark='' trial
    [ "$2" -ge 1900 ] || remark=". Grading is slow and may run out of memory: ask for more, as with srun --mem=4G"
    echo "Job       $1 processor$([ "$1" = 1 ] || echo s), $2 MB of memory$remark"
    if ! command -v bwrap >/dev/null; then
        echo "Sandbox   none: there is no bubblewrap. Only class grading needs it"
    elif trial=$(bwrap --unshare-all --ro-bind / / --proc /proc true 2>&1); then
        echo "Sandbox   $(bwrap --version) works"
    else
        echo "Sandbox   $(bwrap --version) does not work, which only class grading needs: ${trial%%$'\n'*}"
    fi
}

profiler() {
    local only_root
    only_root=$(sed -n 's/^RmProfilingAdminOnly: //p' "${1:-/proc/driver/nvidia/params}" 2>/dev/null)
    case $only_root in
    0) echo "Profiler  everyone may read the GPU's counters, as make profile does" ;;
    1) echo "Profiler  only root may read the GPU's counters. Others use make explain in place of make profile" ;;
    *) echo "Profiler  the driver does not say who may read the GPU's counters. Try make profile" ;;
    esac
}

# The GPU of that name, or else the last of that capability.
published() {
    awk -F ' *= *' -v name="$1" -v capability="${2//[^0-9]/}" '
        /^\[/ { card = toupper(substr($0, 2, index($0, "]") - 2)); if (card == toupper(name)) named = card }
        NF == 2 { fact[card, $1] = $2; if ($1 == "capability" && $2 == capability) alike = card }
        END {
            card = named != "" ? named : alike
            if (card == "") { print "\ngrader/explain/cards.ini has no figures for the site\047s " name "."; exit }
            cycles = fact[card, "multiprocessors"] * fact[card, "ghz"]
            printf "\nThe %s, as NVIDIA publishes it. Measured figures are lower.\n", fact[card, "model"]
            printf "  memory (read + written)  %8.1f GB/s\n", fact[card, "gb_per_s"]
            printf "  float                    %8.1f GFLOP/s\n", 2 * cycles * fact[card, "float"]
            printf "  double                   %8.1f GFLOP/s\n", 2 * cycles * fact[card, "double"]
            printf "  PCIe, each way           %8.1f GB/s\n", fact[card, "link_gb_per_s"]
            printf "  %d SMs, %d MiB of L2 cache, 1024 threads a block\n", fact[card, "multiprocessors"], fact[card, "l2_mb"]
        }' grader/explain/cards.ini
}

case $1 in
job) job "${@:2}" ;;
profiler) profiler "${@:2}" ;;
published) published "${@:2}" ;;
esac
