#!/bin/bash
# Usage: trajectory-to-mp4.sh OUTPUT.mp4 INPUT... [OPTION...]
#        trajectory-to-mp4.sh melt.mp4 melt.dump --color-by type --size 1920x1080
#
# Does what `circler render INPUT... -o OUTPUT.mp4` does, as a start for encoder settings of your own.
# yuv420p is what every player shows; it needs an even width and height. Without the conversion by
# BT.709 and its tags, players shift the colours.
set -euo pipefail

if (($# < 2)); then
    echo "usage: $0 OUTPUT.mp4 INPUT... [OPTION...]" >&2
    exit 2
fi
output=$1
shift

circler render "$@" --format ppm -o - |
    ffmpeg -loglevel error -f image2pipe -codec:v ppm -framerate "${FPS:-30}" -i - \
        -vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format=yuv420p \
        -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709 \
        -codec:v libx264 -crf 18 -movflags +faststart -y "file:$output"
