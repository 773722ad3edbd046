#!/bin/bash
# Checks the student's files and packs them. A problem is a warning, so that late work can still go in.
#   submit.sh gpu|cpu FILE...
set -euo pipefail
archive=submission.tar.gz
mkdir -p build
present=() warnings=0

# Prints what is wrong with one file, if anything.
problem_of() {
    local file=$1
    if [ ! -f "$file" ]; then
        echo "is missing"
    elif [[ $file == *.cu ]] && ! make -s "build/$variant/${file%.cu}.o" >build/submit.log 2>&1; then
        echo "does not compile: $(grep -m 1 error build/submit.log || head -n 1 build/submit.log)"
    elif grep -qE '^\s*throw NotWritten' "$file"; then
        echo "still has a part that is not written"
    elif [[ $file == *.sh ]] && grep -q $'\r' "$file"; then
        echo "has Windows line ends, which sbatch refuses. Save it with LF line ends."
    elif [[ $file == *.sh ]] && ! grep -q '^#SBATCH' "$file"; then
        echo "has no #SBATCH line yet"
    elif grep -q '^(your answer)' "$file"; then
        echo "has $(grep -c '^(your answer)' "$file") questions without an answer"
    fi
}

variant=$1
for file in "${@:2}"; do
    problem=$(problem_of "$file")
    [ ! -f "$file" ] || present+=("$file")
    [ -z "$problem" ] || warnings=$((warnings + 1))
    printf '  %-8s %s %s\n' "$([ -z "$problem" ] && echo ok || echo WARNING)" "$file" "$problem"
done
[ ${#present[@]} -gt 0 ] || { echo "error: none of your files is here. Run this in your copy of the lab." >&2; exit 2; }

trap 'rm -f "$archive.part"' EXIT
tar --dereference --hard-dereference --owner=0 --group=0 -czf "$archive.part" "${present[@]}"
mv "$archive.part" "$archive"
echo "Packed ${#present[@]} files into $archive. Hand that in."
[ "$warnings" -eq 0 ] || echo "Mind the warnings above: \`make grade\` shows what these files will earn."
