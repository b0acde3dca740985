#!/bin/sh
# Usage: zoom.sh INPUT X Y WIDTH FOLDER FRAMES [OPTION...]
#        zoom.sh rand10k 0.5 0.5 1 zoom 120 --edges smooth
#
# Zooms in on the point X, Y. The first view is WIDTH wide, and the width halves every 30 frames.
set -eu
export LC_ALL=C # --view needs decimal points

if [ $# -lt 6 ]; then
    echo "usage: $0 INPUT X Y WIDTH FOLDER FRAMES [OPTION...]" >&2
    exit 2
fi
input=$1 x=$2 y=$3 width=$4 folder=$5 frames=$6
shift 6

for frame in $(seq 0 $((frames - 1))); do
    view=$(awk -v x="$x" -v y="$y" -v width="$width" -v frame="$frame" 'BEGIN {
        half = width / 2 * 0.5 ^ (frame / 30)
        printf "%.17g,%.17g,%.17g,%.17g", x - half, y - half, x + half, y + half
    }')
    circler render "$input" --view="$view" -o "$folder/$(printf %04d "$frame").png" "$@"
done
