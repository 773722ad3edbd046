#!/bin/bash
# Writes the repository that students start from: the pack, and a CI file each for GitLab and GitHub.
#   write.sh PACK FOLDER
set -euo pipefail
folder=${2/#\~\//$HOME/} here=$(dirname "$0")

mkdir -p -- "$folder"
folder=$(realpath -- "$folder")
if [ -n "$(find "$folder" -mindepth 1 -maxdepth 1 ! -name .git -print -quit)" ]; then
    echo "error: $folder is not empty. To bring a template up to date, run in it: make update FROM=$(realpath "$1")" >&2
    exit 2
fi
tar -xzf "$1" --strip-components=1 -C "$folder"
install -D -m 644 "$here/gitlab.yml" "$folder/.gitlab-ci.yml"
install -D -m 644 "$here/github.yml" "$folder/.github/workflows/grade.yml"
git init --quiet "$folder"
echo "Wrote the template repository $folder. Commit all of it, and push it."
