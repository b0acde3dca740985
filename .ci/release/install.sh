#!/bin/bash
# Usage: install.sh PREFIX PROGRAM     installs the program and all that goes with it
#        install.sh PREFIX --remove    removes those files, and no others
set -euo pipefail
shopt -s nullglob
umask 022

prefix=$1 program=$2

# Calls `$1 SOURCE DESTINATION` for each file.
for_each_file() {
    local file
    "$1" "$program" bin/circler
    "$1" docs/circler.1 share/man/man1/circler.1
    "$1" docs/circler.bash share/bash-completion/completions/circler
    "$1" scenes/scene.schema.json share/circler/scene.schema.json
    for file in scenes/examples/* docs/examples/*; do
        "$1" "$file" "share/circler/examples/${file##*/}"
    done
    while read -r file; do
        "$1" "$file" "share/doc/circler/$file"
    done < <(find README.md docs -type f ! -name 'gallery.*' ! -name 'circler.*')
}

copy() {
    local mode=644
    [[ ! -x $1 ]] || mode=755
    install -D -m $mode "$1" "$prefix/$2"
}

remove() {
    rm -f "$prefix/$2"
}

if [[ $program == --remove ]]; then
    for_each_file remove
    for folder in "$prefix/share/circler" "$prefix/share/doc/circler"; do
        [[ ! -d $folder ]] || find "$folder" -type d -empty -delete
    done
    echo "Removed circler from $prefix"
else
    for_each_file copy
    echo "Installed $prefix/bin/circler"
fi
