#!/bin/bash
# Runs clang-tidy on one source file. Headers are checked through the files that include them.
#   tidy.sh CUDA_ROOT FILE
cuda=$1 file=$2
flags=(-std=c++17 -I. -Ibuild/host -isystem build/deps/include -Istarter/common)
for exercise in starter/*/; do
    [[ /$file != */$(basename "$exercise")/* ]] || flags+=("-I$exercise")
done
case $file in
*.cu) flags+=(-x cuda --cuda-host-only -nocudalib -Wno-unknown-cuda-version "--cuda-path=$cuda/targets/x86_64-linux" -isystem "$cuda/targets/x86_64-linux/include") ;;
*trace_cupti.cpp | *walker/runtime.cpp) flags+=(-isystem "$cuda/targets/x86_64-linux/include") ;;
*emulator*) flags+=(-Iemulator/include) ;;
esac
output=$(clang-tidy-22 --quiet "$file" -- "${flags[@]}" 2>&1) || { echo "$output"; exit 1; }
