#!/bin/bash
# Runs each test in a process of its own, so that a crash costs only that test, and counts the verdicts.
#   run.sh gpu|cpu FILTER
# build/test-logs/seconds gets each test's user, system and elapsed time.
set -uo pipefail
export TEST_BACKEND=$1
export EXPLAIN=off # the tests that are about it turn it on
filter=$2
logs=build/test-logs
# What `make test` was given must not reach the builds that the tests start.
unset MAKEFLAGS MAKELEVEL MFLAGS BACKEND ONLY EXERCISE SUBMISSION SEED RUBRIC OUT
rm -rf $logs
mkdir -p $logs

# Lines of NUMBER, KIND, ID and NAME, with the slow Python tests first.
list_tests() {
    {
        python3 -B -m tests.runner || printf 'python\tall\tthe tests in Python\n'
        "build/$TEST_BACKEND/bin/cuda-tests" | awk '{ print "cuda\t" NR "\tcuda: " $0 }'
        build/host/bin/tests --list-test-cases | grep -vE '^(\[doctest\]|=====)' | awk '{ print "doctest\t" NR "\t" $0 }'
    } | grep -F -- "$filter" | nl -w1
}

# Exit code 77 means skipped, with the reason on the last line.
run_test() {
    local number kind id name status
    IFS=$'\t' read -r number kind id name <<<"$1"
    local log=build/test-logs/$number.log
    local TIMEFORMAT="%U %S %R ${name//%/%%}"
    { time case $kind in
    doctest) build/host/bin/tests --first="$id" --last="$id" ;;
    cuda) "build/$TEST_BACKEND/bin/cuda-tests" "$id" ;;
    *) if command -v python3 >/dev/null; then python3 -B -m tests.runner "$id"; else echo "needs python3" && (exit 77); fi ;;
    esac >"$log" 2>&1 </dev/null; } 2>>build/test-logs/seconds
    status=$?
    # doctest also exits with 0 when it ran nothing.
    if [[ $kind == doctest && $status == 0 ]] && ! grep -qE 'assertions: +[1-9]' "$log"; then status=1; fi
    case $status in
    0) echo "passed   $name" ;;
    77) echo "skipped  $name ($(tail -n 1 "$log"))" ;;
    *) printf 'FAILED   %s\n%s\n' "$name" "$(tail -n 70 "$log" | sed 's/^/    /')" ;;
    esac
}
export -f run_test

tests=$(list_tests)
[ -n "$tests" ] || { echo "No test has '$filter' in its name." >&2; exit 2; }
run_all() { xargs -r -d '\n' -n 1 -P "$1" bash -c "run_test \"\$1\"" _; }
in_groups() { grep -E "${@:2}" $'\t'"($1): " <<<"$tests"; }
{
    # Tests that measure the card must have it to themselves.
    # The others spend most of their time on making contexts, which is quicker with one queue.
    # The long ones start first, or they would end alone.
    long='stages|unwritten|pack|term|second opinion'
    # Those that need no card keep the processors busy while it is measured.
    cardless='dist|downloads|deadlines|marks|platforms|update|againsttherecord'
    processors=$(nproc)
    { in_groups "$long"; in_groups "card|$long|$cardless" -v; } | CUDA_DEVICE_MAX_CONNECTIONS=1 run_all "$processors"
    [ "$TEST_BACKEND" = cpu ] || processors=$(((processors + 1) / 2))
    in_groups "$cardless" | CUDA_VISIBLE_DEVICES='' run_all "$processors" &
    in_groups card | run_all 1
    wait
} | tee $logs/all

passed=$(grep -c '^passed ' $logs/all) skipped=$(grep -c '^skipped ' $logs/all)
failed=$(($(wc -l <<<"$tests") - passed - skipped))
echo "On the $([ "$TEST_BACKEND" = gpu ] && echo GPU || echo emulator), with $skipped skipped:"
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
