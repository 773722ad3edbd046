#!/bin/bash
# In a pack this is .lab/unpack.sh, which every make runs first. It unpacks the grader into build/, unless that is done.
set -euo pipefail
is_done() { cmp -s .lab/checksums build/lab/checksums; }
! is_done || exit 0
mkdir -p build
exec 9>build/unpack.lock
flock 9 || true # a disk without locks
! is_done || exit 0

rm -rf build/{lab,host,gpu,cpu,checked,interpreted,deps}
mkdir build/lab
tar --no-same-owner -xzf .lab/source.tar.gz -C build/lab
tar --no-same-owner -xzf .lab/built.tar.gz

# The objects are up to date, but for those whose sources the student has edited.
touch build/now
find build/lab/bin build/{host,gpu,cpu,interpreted} -type f -exec touch -r build/now {} + 2>/dev/null || true
edited=$(grep -E '  starter/.*\.[ch]pp$|  starter/common/' .lab/checksums | LC_ALL=C sha256sum --check --quiet 2>/dev/null | sed -n 's/: FAILED$//p' || true)
[ -z "$edited" ] || { sleep 1 && xargs -d '\n' touch <<<"$edited"; }
cp .lab/checksums build/lab
