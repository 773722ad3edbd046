#!/bin/bash
# Tries nvcc on an empty file, and explains the failure that a g++ too new for the toolkit causes.
#   check_toolkit.sh NVCC [FLAGS...]
errors=$("$@" -x cu -E /dev/null 2>&1 >/dev/null) && exit 0

if grep -q 'unsupported GNU version' <<<"$errors"; then
    newest=$(sed -n 's/.*later than \([0-9]*\).*/\1/p' <<<"$errors" | head -n 1)
    echo "This g++ is too new for the CUDA toolkit, which takes versions up to $newest."
    echo "Load or install an older one ('module avail gcc' lists them), and name it: make CXX=g++-$newest"
else
    printf 'nvcc does not work on this machine:\n%s\n' "$errors"
fi >&2
exit 1
