#!/bin/sh
# Usage: sample-dump.sh [FRAMES] > stir.dump
#
# Prints a LAMMPS dump for the manual's examples: a vortex stirs two kinds of atom. The motion is a
# formula, not physics.
set -eu
export LC_ALL=C # for decimal points

awk -v frames="${1:-30}" 'BEGIN {
    for (frame = 0; frame < frames; frame++) {
        printf "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n", 100 * frame, 12 * 24 * 10
        print "ITEM: BOX BOUNDS pp pp pp\n-12 12\n-12 12\n0 10\nITEM: ATOMS id type x y z vx vy"
        for (id = 0; id < 12 * 24 * 10; id++) {
            row = int(id / 12) % 24
            layer = int(id / (12 * 24))
            u = 2 * (id % 12) + (row + layer) % 2 - 11.5
            v = row - 11.5
            rate = u * u + v * v < 144 ? 0.15 * (1 - (u * u + v * v) / 144) ^ 2 : 0
            x = u * cos(rate * frame) - v * sin(rate * frame)
            y = u * sin(rate * frame) + v * cos(rate * frame)
            printf "%d %d %.3f %.3f %.1f %.3f %.3f\n", id + 1, 1 + (u > 0), x, y, layer + 0.5,
                -rate * y, rate * x
        }
    }
}'
