#!/bin/bash
# Writes the students' pack. What goes in is listed here by name, so that nothing new gets in by accident.
#   dist.sh ARCHIVE 'CHOSEN EXERCISES' BASELINES 'EXERCISE:PERCENT...' ESTIMATES RUBRIC SETTING=VALUE...
# BASELINES is the folder with each exercise's compiled baseline, or empty when there are none. PERCENT is
# how much of a solution the starter may hold. ESTIMATES is the folder with the baselines' estimated times, or empty.
# RUBRIC is empty for the lab's own. The settings are the site's, for the handout.
set -euo pipefail
archive=$1 baselines=$3 estimates=${5:-} rubric=${6:-grader/rubric.ini}

[ -n "$estimates" ] || echo "Warning: this pack's explanations will give no speed-up or level. That takes: make explainer" >&2

stage=$(mktemp -d)
trap 'rm -rf "$stage" "$archive.part"' EXIT
pack=$stage/cuda-lab
mkdir "$pack"
ship() { cp -rL --parents "$@" "$pack"; }

for optional in grader/calibration handout ./*.ipynb opencl mk/opencl.mk; do
    [ ! -e "$optional" ] || ship "$optional"
done
names=$(python3 -B -X utf8 -m grader.classroom.pack_texts "$pack" "$rubric" "$2" "${@:7}")
read -ra chosen <<<"$names"
[ -z "${6:-}" ] || build/host/bin/grader build --basis --rubric "$rubric" >/dev/null

ship Makefile site.mk run.sh mk/{toolchain,compile,programs,grader,explain,run}.mk data starter/common \
    tools/{allowance.sh,doctor.sh,architectures.sh,check_toolkit.sh,find_headers.sh,submit.sh,update.sh,first-pack.txt,new_questions.awk,rubric_sections.awk,own_headers.cpp,explain.cpp,profile.cpp,debug.cpp,run_file.sh,compile_commands.sh,target.hpp,showcase.cpp} \
    grader/{*.[ch]pp,core,process,building,rubric,running,diagnosis,checks,marking,report,explain,runtime,worker} docs/{emulator,explain,grader}.md

for exercise in "${chosen[@]}"; do
    ship "starter/$exercise" "grader/exercises/$exercise"/*.[ch]pp
    plainest=stand_in
    [ -e "grader/exercises/$exercise/stand_in.cu" ] || plainest=baseline
    [ -z "$baselines" ] || cp "$baselines/$exercise.o" "$pack/grader/exercises/$exercise/$plainest.o"
    [ -z "$estimates" ] || cp "$estimates/$exercise.json" "$pack/grader/exercises/$exercise/baseline.json"
    [ ! -e "grader/exercises/$exercise/lessons.ini" ] || ship "grader/exercises/$exercise/lessons.ini"
done
find "$pack" \( -name '*~' -o -name '.*.sw?' -o -name '*.orig' -o -name '*.bak' \) -delete

# An instructor who has tried a solution in starter/ must not hand it out.
read -ra limits <<<"$4"
build/host/bin/check_pack "$pack" "${limits[@]}"

# By these, `make submit` knows a header of the lab's that a student has changed or added.
(cd "$pack" && sha256sum starter/*/*.hpp >starter/checksums)

LC_ALL=C awk -v keep="limits ${chosen[*]}" -f tools/rubric_sections.awk "$rubric" >"$pack/grader/rubric.ini"

for library in doctest:doctest-dev stb:libstb-dev nlohmann:nlohmann-json3-dev; do
    name=${library%:*}
    source=$(realpath "build/deps/include/$name")
    mkdir -p "$pack/third_party/$name"
    case $name in
    stb) cp "$source"/stb_image{,_write}.h "$pack/third_party/stb" ;;
    doctest) cp "$source/doctest.h" "$pack/third_party/doctest" ;;
    *) cp -rL "$source/." "$pack/third_party/$name" ;;
    esac
    licence=$(find "$source/../../share/doc/${library#*:}/copyright" "$source"{,/..,/../..}/LICENSE* -print -quit 2>/dev/null || true)
    if [ -n "$licence" ]; then
        cp "$licence" "$pack/third_party/$name/LICENSE"
    else
        echo "Warning: no licence file lies near $source, so only the notices in those headers are shipped." >&2
    fi
done

# By this, `make update` tells a student's edits from the lab's.
tar -C "$pack" --sort=name --owner=0 --group=0 --exclude={third_party,'*.o','*.png','*.jpg'} --transform='s,^\./,,' -czf "$stage/record" .
mv "$stage/record" "$pack/tools/handed-out.tar.gz"

tar -C "$stage" --sort=name --owner=0 --group=0 --mode=u+w,go-w,a+rX -czf "$archive.part" cuda-lab
mv "$archive.part" "$archive"
echo "Wrote $archive with: ${chosen[*]}"
