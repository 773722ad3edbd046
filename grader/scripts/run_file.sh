#!/bin/bash
# `make run`: builds $FILE with $FLAGS, and runs it with $ARGS. run.mk passes the commands in the environment.
#   run_file.sh gpu|cpu EMULATOR_VARIANT
set -uo pipefail
[ -f "$FILE" ] || { echo "There is no file '$FILE'. Name one: make run FILE=program.cu" >&2; exit 2; }
make -s "run-parts-$1" >&2 || exit
if [ "$1" = gpu ]; then
    compiler=$GPU_COMPILE parts=$GPU_LINK linker=$GPU_LINKER
else
    compiler=$CPU_COMPILE parts=$CPU_LINK linker=$CPU_LINKER
    shift
fi
read -ra compile <<<"$compiler"
read -ra link <<<"$linker"
read -ra runtime <<<"$parts"
read -ra nvcc <<<"$NVCC_CHECK"
read -ra arguments <<<"$ARGS"
read -ra words <<<"${FLAGS:-}"

flags=() sources=("$FILE") libraries=()
for word in "${words[@]}"; do
    case $word in
    *.cu | *.cpp) sources+=("$word") ;;
    -l* | -L*) libraries+=("$word") ;;
    *) flags+=("$word") ;;
    esac
done

folder=$(mktemp -d) || exit
trap 'rm -rf "$folder"' EXIT
objects=()
for source in "${sources[@]}"; do
    [[ $source != -* ]] || source=./$source
    object=$folder/${#objects[@]}.o
    objects+=("$object")
    # nvcc hands its file's name to a shell, which would run a $(...) in it.
    for_nvcc=${object%.o}.$([[ $source = *.cpp ]] && echo cpp || echo cu)
    printf '#include "%s"\n' "$(realpath -s "$source")" >"$for_nvcc"
    [ "$1" != gpu ] || source=$for_nvcc
    is_cuda=
    if [[ $1 != gpu && ${#nvcc[@]} -gt 0 ]]; then
        if "${nvcc[@]}" -w "${flags[@]}" -c "$for_nvcc" -o "$object" 2>"$folder/nvcc.log"; then
            is_cuda=yes
        elif "${nvcc[@]}" -x cu -c /dev/null -o "$object" 2>/dev/null; then # an nvcc that does not work has no say
            cat "$folder/nvcc.log" >&2
            exit 1
        fi
    fi
    "${compile[@]}" "${flags[@]}" -c "$source" -o "$object" && continue
    status=$?
    [[ -z $is_cuda || $status = 69 ]] || echo "emulator limit: nvcc accepts $source, but the emulator cannot build it. This is not your mistake: run it on a GPU." >&2
    exit "$status"
done
"${link[@]}" "${objects[@]}" -o "$folder/program" "${libraries[@]}" "${runtime[@]}" || exit

# The read ends early when this script does, and so closes the pipe.
if [ "$1" = checked ]; then
    exec 3> >(read -rt 30 || [ $? -le 128 ] ||
        echo 'Still running. The emulator checks every access; CHECKS=off is many times faster, and so is a smaller size.' >&2)
fi
"$folder/program" "${arguments[@]}" 3>&-
