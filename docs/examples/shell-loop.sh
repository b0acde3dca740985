#!/bin/sh
# Usage: shell-loop.sh [FOLDER [FRAMES]]
#
# The simplest way to make a film: write a scene for each frame, and call circler on it. Here twelve
# moons circle a planet, the inner ones faster.
set -eu
export LC_ALL=C # JSON needs decimal points

folder=${1:-orbits}
frames=${2:-120}

scene() {
    awk -v frame="$1" -v frames="$frames" 'BEGIN {
        print "{\"size\": [640, 640], \"background\": \"#101018\", \"circles\": ["
        for (moon = 0; moon < 12; moon++) {
            angle = 6.283185 * (12 - moon) * frame / frames + moon
            orbit = 0.13 + 0.03 * moon
            printf "{\"x\": %f, \"y\": %f, \"r\": 0.014, \"color\": [%f, 0.7, 1]},\n",
                0.5 + orbit * cos(angle), 0.5 + orbit * sin(angle), moon / 11
        }
        print "{\"x\": 0.5, \"y\": 0.5, \"r\": 0.08, \"color\": \"orange\"}]}"
    }'
}

for frame in $(seq 0 $((frames - 1))); do
    scene "$frame" | circler render - -o "$folder/$(printf %04d "$frame").png"
done
