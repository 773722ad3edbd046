#!/bin/bash
# Links doctest, stb and nlohmann/json into FOLDER/include.
#   find_headers.sh FOLDER CXX DEPS
# They come from DEPS if it is given, else from the system, else from Debian's or Ubuntu's packages,
# which are unpacked under FOLDER without root.
set -euo pipefail
folder=$1 cxx=$2 deps=$3
headers=(doctest/doctest.h stb/stb_image.h nlohmann/json.hpp)
packages=(doctest-dev libstb-dev nlohmann-json3-dev)

give_up() {
    echo "$1" >&2
    echo "Install doctest, stb and nlohmann/json (Debian, Ubuntu: sudo apt install ${packages[*]};" >&2
    echo "Fedora: sudo dnf install doctest-devel stb-devel json-devel), or name a folder that holds them: make DEPS=folder" >&2
    exit 1
}

installed() {
    $cxx -x c++ -std=c++17 -M - <<<"#include <$1>" 2>/dev/null | grep -oE "[^ ]*/$1" | sed -n 1p || true
}

unpack_packages() {
    command -v apt-get >/dev/null || give_up "Some headers are missing."
    echo "  fetch   ${packages[*]}" >&2
    mkdir -p "$folder/apt/lists/partial"
    (
        cd "$folder/apt"
        apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User="$(id -un)")
        "${apt[@]}" update >log 2>&1 || true # one unreachable source need not matter
        "${apt[@]}" download "${packages[@]}" >>log 2>&1
    ) || give_up "The packages could not be fetched: $(tail -n 1 "$folder/apt/log")"
    for package in "$folder"/apt/*.deb; do dpkg-deb -x "$package" "$folder/packages"; done
    rm -rf "$folder/apt"
}

mkdir -p "$folder/include"
for header in "${headers[@]}"; do
    if [ -n "$deps" ]; then
        path=$(find -L "$deps" -name "${header#*/}" -print -quit 2>/dev/null || true)
        [ -n "$path" ] || give_up "DEPS=$deps holds no ${header#*/}."
    else
        path=$(installed "$header")
        if [ -z "$path" ]; then
            path=$folder/packages/usr/include/$header
            [ -f "$path" ] || unpack_packages
        fi
    fi
    # Links within the lab are relative, so that it can be moved.
    source=$(realpath "$(dirname "$path")")
    relative=()
    [[ $source != "$(pwd -P)"/* ]] || relative=(--relative)
    link=$folder/include/${header%/*}
    [[ -L $link || ! -d $link ]] || rm -rf "$link" # a copy of the lab may have followed the link
    ln -sfT "${relative[@]}" "$source" "$link"
done
