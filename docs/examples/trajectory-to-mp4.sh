#!/bin/bash
# Usage: trajectory-to-mp4.sh OUTPUT.mp4 INPUT... [OPTION...]
#        trajectory-to-mp4.sh melt.mp4 melt.dump --color-by type --size 1920x1080
#
# Streams every frame into ffmpeg, with no files between. PPM costs nothing to encode or decode.
# yuv420p is what every player shows; it needs an even width and height.
set -euo pipefail

if (($# < 2)); then
    echo "usage: $0 OUTPUT.mp4 INPUT... [OPTION...]" >&2
    exit 2
fi
output=$1
shift

circler render "$@" --format ppm -o - |
    ffmpeg -loglevel error -f image2pipe -codec:v ppm -framerate "${FPS:-30}" -i - \
        -codec:v libx264 -crf 18 -pix_fmt yuv420p -movflags +faststart -y "$output"
