#!/bin/bash
# Writes the students' pack. What goes in is listed here by name, so that nothing new gets in by accident.
#   dist.sh ARCHIVE 'ALL EXERCISES' 'CHOSEN EXERCISES' BASELINES 'EXERCISE:PERCENT...' ESTIMATES
# BASELINES is the folder with each exercise's compiled baseline, or empty when there are none. PERCENT is
# how much of a solution the starter may hold. ESTIMATES is the folder with the baselines' estimated times, or empty.
set -euo pipefail
archive=$1 all=$2 baselines=$4 estimates=${6:-}
read -ra chosen <<<"${3//,/ }"
[ ${#chosen[@]} -gt 0 ] || read -ra chosen <<<"$all"
for exercise in "${chosen[@]}"; do
    [[ " $all " == *" $exercise "* ]] || { echo "error: there is no exercise '$exercise'. Choose from: $all" >&2; exit 2; }
done

[ -n "$estimates" ] || echo "Warning: this pack's explanations will give no speed-up or level. That takes: make explainer" >&2

stage=$(mktemp -d)
trap 'rm -rf "$stage" "$archive.part"' EXIT
pack=$stage/cuda-lab
mkdir "$pack"
ship() { cp -rL --parents "$@" "$pack"; }

ship Makefile site.mk run.sh mk/{toolchain,compile,programs,grader,explain}.mk data emulator starter/common \
    tools/{architectures.sh,check_toolkit.sh,find_headers.sh,submit.sh,own_headers.cpp,explain.cpp,profile.cpp,target.hpp,doctor.cu,showcase.cpp,stages.hpp} \
    grader/{*.[ch]pp,core,process,building,rubric,running,diagnosis,checks,marking,report,explain,walker,worker} docs/{emulator,explain,grader}.md
[ ! -d grader/calibration ] || ship grader/calibration

for exercise in "${chosen[@]}"; do
    ship "starter/$exercise" "grader/exercises/$exercise"/*.[ch]pp
    [ -z "$baselines" ] || cp "$baselines/$exercise.o" "$pack/grader/exercises/$exercise/baseline.o"
    [ -z "$estimates" ] || cp "$estimates/$exercise.json" "$pack/grader/exercises/$exercise/baseline.json"
    [ ! -e "grader/exercises/$exercise/lessons.ini" ] || ship "grader/exercises/$exercise/lessons.ini"
done
find "$pack" \( -name '*~' -o -name '.*.sw?' -o -name '*.orig' -o -name '*.bak' \) -delete

# An instructor who has tried a solution in starter/ must not hand it out.
read -ra limits <<<"$5"
build/host/bin/check_pack "$pack" "${limits[@]}"

# By these, `make submit` knows a header of the lab's that a student has changed or added.
(cd "$pack" && sha256sum starter/*/*.hpp >starter/checksums)

# The rubric keeps the chosen exercises' sections, each with the comments above it.
awk -v keep=" limits ${chosen[*]} " '
    BEGIN { wanted = 1 }
    /^[ \t]*(#|\r?$)/ || (NR == 1 && !/^\[/) { comments = comments $0 "\n"; next }
    /^[ \t]*\[/ { name = $0; gsub(/^[ \t]*\[[ \t]*|[ \t]*(\/|\]).*/, "", name); wanted = index(keep, " " name " ") }
    wanted { printf "%s%s\n", comments, $0 }
    { comments = "" }' grader/rubric.ini >"$pack/grader/rubric.ini"

# In the texts, an exercise is the chapter that bears its name, and the table row that links to that.
for file in handout.md starter/answers.md; do
    awk -v all=" $all " -v keep=" ${chosen[*]} " '
        function left_out(name) { gsub(/[^a-z]/, "", name); return index(all, " " name " ") && !index(keep, " " name " ") }
        /^## / { skipping = left_out(tolower(substr($0, 4))) }
        /^\|/ && match($0, /\(#[a-z-]+\)/) && left_out(substr($0, RSTART, RLENGTH)) { next }
        !skipping' "$file" >"$pack/$file"
done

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

tar -C "$stage" --sort=name --owner=0 --group=0 --mode=u+w,go-w,a+rX -czf "$archive.part" cuda-lab
mv "$archive.part" "$archive"
echo "Wrote $archive with: ${chosen[*]}"
