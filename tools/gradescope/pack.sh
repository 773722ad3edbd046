#!/bin/bash
# Writes the Gradescope autograder: the students' pack and the scripts. One for a GPU also gets the solutions, to time
# them there. setup.sh keeps those from students' code.
#   pack.sh PACK ZIP gpu|cpu EXERCISE:FILE...
set -euo pipefail
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
zip=$(realpath "$2")

tar -xzf "$1" -C "$stage"
cp --parents grader/classroom/*.py "$stage/cuda-lab"
if [ "$3" = gpu ]; then
    for file in "$stage"/cuda-lab/starter/*/exercise.mk; do
        exercise=$(basename "$(dirname "$file")")
        rm -f "$stage/cuda-lab/grader/exercises/$exercise"/*.o
        cp --parents "grader/exercises/$exercise/baseline.cu" "$stage/cuda-lab"
        [ ! -d "solutions/$exercise" ] || cp -r --parents "solutions/$exercise" "$stage/cuda-lab"
    done
fi
install -m 755 tools/gradescope/{setup.sh,run_autograder} "$stage"
echo "$3" >"$stage/backend"
for file in "${@:4}"; do [ ! -d "$stage/cuda-lab/starter/${file%%:*}" ] || echo "$file"; done >"$stage/student-files"
(cd "$stage" && python3 -m zipfile --create autograder.zip setup.sh run_autograder backend student-files cuda-lab)
mv "$stage/autograder.zip" "$zip"
echo "Wrote $2, which grades on the $([ "$3" = cpu ] && echo 'emulator, without speed' || echo 'GPU. Without one, it needs BACKEND=cpu')."
