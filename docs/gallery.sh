#!/bin/bash
# Usage: docs/gallery.sh [PAGE...]
#
# Draws the pictures that the pages show, which are kept in the repository so that it shows them
# without a build. gallery/FOLDER/NAME.png is the NAME.png that the page's own `sh` blocks leave,
# reduced to 256 colours.
set -euo pipefail

(($# > 0)) || set -- README.md docs/*.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for page; do
    pictures=$(grep -oE 'gallery/[a-z-]+/[A-Za-z0-9-]+\.png' "$page") || continue
    folder=$scratch/${page##*/}
    mkdir "$folder"
    cp -r --parents docs/examples scenes/examples "$folder"
    commands=$(awk '/^```/ { inside = $0 == "```sh"; next } inside' "$page")
    (cd "$folder" && bash -e -o pipefail -c "$commands" >/dev/null)
    for picture in $pictures; do
        mkdir -p "docs/${picture%/*}"
        pngquant --speed 1 --strip --force --output "docs/$picture" "$folder/${picture##*/}"
    done
done
