#!/bin/bash
# Draws the expected picture for each line of commands.txt that has none yet. Look at it before you
# commit it. $CIRCLER is the program (build/circler).
set -euo pipefail

here=$(dirname "$(realpath "$0")")
circler=$(realpath "${CIRCLER:-$here/../../../build/circler}")
cd "$here/inputs"
grep -v '^#' ../commands.txt | while read -r name arguments; do
    picture=../expected/$name.png
    [[ -s $picture ]] ||
        eval "${circler@Q} render --backend cpu --compression small -o - $arguments" >"$picture"
done
