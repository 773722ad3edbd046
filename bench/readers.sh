#!/bin/bash
# Tests the handout: grades each version in tests/data/readers on the criterion that it was written for, and prints that
# line of the report. Without a GPU it has the estimate. The settings go to each make, such as CARD=H200.
#   readers.sh [EXERCISE...] [SETTING=VALUE...]
set -euo pipefail
unset MAKEFLAGS MAKELEVEL
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
exercises=() settings=()
for word in "$@"; do
    if [[ $word == *=* ]]; then settings+=("$word"); else exercises+=("$word"); fi
done
[ ${#exercises[@]} -gt 0 ] || mapfile -t exercises < <(basename -a tests/data/readers/*/)

for exercise in "${exercises[@]}"; do
    for file in "tests/data/readers/$exercise"/*.cu; do
        name=$(basename "$file" .cu)
        make -s grade EXERCISE="$exercise" SUBMISSION="$file" ONLY="${name%%.*}" OUT="$work" "${settings[@]}" >"$work/log" 2>&1 ||
            { cat "$work/log" >&2 && exit 1; }
        printf '%-24s%s\n' "$exercise/$name" "$(grep -m 1 -E "^ +[A-Za-z ]+ ${name%%.*} " "$work/log")"
    done
done
