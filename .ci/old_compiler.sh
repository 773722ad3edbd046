#!/bin/bash
# After `make dist`: a pack whose programs cannot run builds them once with another compiler. Its grader must then pass a
# right kernel and find a race.
#   old_compiler.sh G++
set -euxo pipefail
compiler=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xzf build/cuda-lab.tar.gz --strip-components=1 -C "$work"
cp tests/kernels/average/tiled.cu "$work"
cd "$work"
make help >/dev/null
for program in build/lab/bin/*; do
    printf '\25\0' | dd of="$program" bs=1 seek=18 conv=notrunc # ELF's number for another processor
done

grade() { make grade CXX="$compiler" BACKEND=cpu EXPLAIN=off EXERCISE=average ONLY=correct SUBMISSION="$1" | tee report; }
grade tiled.cu
grep -q 'is built here, once' report
grep -q 'passed  *correct' report
sed '0,/__syncthreads();/s///' tiled.cu >racy.cu
grade racy.cu
grep -q 'a race on shared memory' report
[ "$(grep -c 'c++  ' report)" -eq 0 ]
