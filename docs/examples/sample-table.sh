#!/bin/sh
# Usage: sample-table.sh [ROWS] > trees.csv
#
# Prints a table for the manual's examples: an invented forest, with a row for each tree.
set -eu
export LC_ALL=C # for decimal points

awk -v rows="${1:-30000}" '
# Each awk has another rand(), and the pictures should be the same everywhere.
function uniform() { seed = seed * 48271 % 2147483647; return seed / 2147483647 }
function normal(size) { size = sqrt(-2 * log(uniform())); return size * cos(6.283185 * uniform()) }
BEGIN {
    seed = 1
    split("alder birch cedar elm fir", names)
    print "x,y,species,height,mass"
    for (row = 0; row < rows; row++) {
        kind = int(5 * row / rows)
        along = uniform()
        along = (along + uniform()) / 2
        angle = 1.2566 * kind + 2.6 * along
        reach = 0.6 + 8 * along
        spread = 0.3 + (0.4 + 0.25 * (kind % 3)) * along
        x = reach * cos(angle) + spread * normal()
        y = reach * sin(angle) + spread * normal()
        height = 34 * (1 - 0.9 * along) * exp(0.1 * normal())
        mass = height ^ 2 * exp(0.8 * normal())
        printf "%.4f,%.4f,%s,%.1f,%.0f\n", x, y, names[kind + 1], height, mass + 1
    }
}'
