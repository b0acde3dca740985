#!/bin/bash
# Times whole processes under --backend auto, cpu and gpu, and shows how close auto comes to the
# better of the other two. Its estimates are printed beside the times, for calibrating
# kernels/auto/cost.c. Fails if the three draw different pixels.
#
#   bench/auto.sh [CIRCLER]      needs a GPU, and python3 with numpy
#
# REPEATS sets how many runs each time is the best of; ONLY picks the jobs whose names have a word.
set -euo pipefail

circler=$(realpath "${1:-build/circler}")
repeats=${REPEATS:-2}
readonly GOAL=1.25

scratch=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

make_points() {
    [[ -e $1 ]] || python3 -c '
import sys, numpy
numpy.save(sys.argv[1], numpy.random.default_rng(0).random((int(sys.argv[2]), 2), numpy.float32))
' "$1" "$2"
}

# Prints the least seconds of the runs. Leaves BACKEND.stats, and the pictures in BACKEND/.
best_time() {
    local backend=$1 name=$2 run
    shift 2
    for ((run = 0; run < repeats; run++)); do
        rm -rf "./$backend" && mkdir "$backend"
        local start=$EPOCHREALTIME
        "$circler" render "$@" --backend "$backend" --stats -o "$backend/$name" 2>"$backend.stats" ||
            { cat "$backend.stats" >&2 && return 1; }
        echo "$start $EPOCHREALTIME"
    done | LC_ALL=C awk '{ gsub(",", "."); t = $2 - $1; if (NR == 1 || t < best) best = t }
                         END { print best }'
}

drawing_seconds() {
    LC_ALL=C awk '$1 == "draw" { print $2 / 1000 }' "$1.stats"
}

job() {
    local title=$1 name=still.png backend
    shift
    [[ $title == *"${ONLY:-}"* ]] || return 0
    [[ $1 != points-*.npy ]] || make_points "$1" "${1//[^0-9]/}"
    [[ $* != *--frames* ]] || name=%04d.png
    local -A seconds
    for backend in cpu gpu auto; do
        seconds[$backend]=$(best_time "$backend" "$name" "$@")
    done
    for backend in gpu auto; do
        diff -rq cpu "$backend" >&2 || { echo "$title: $backend differs from cpu" >&2 && exit 1; }
    done
    LC_ALL=C awk -v title="$title" -v auto="${seconds[auto]}" -v cpu="${seconds[cpu]}" \
        -v gpu="${seconds[gpu]}" -v cpu_draw="$(drawing_seconds cpu)" \
        -v gpu_draw="$(drawing_seconds gpu)" -v goal=$GOAL '$1 == "backend" {
            ratio = auto / (cpu < gpu ? cpu : gpu)
            sub(/^backend +/, "")
            printf "%-28s %7.3f %7.3f %7.3f %6.2f%s %8.3f %8.3f  %s\n", title, auto, cpu, gpu, ratio,
                (ratio > goal ? "!" : " "), cpu_draw, gpu_draw, $0
        }' auto.stats
}

echo "Seconds. A film's draw time is summed over its threads. ! marks a ratio over $GOAL."
printf '%-28s %7s %7s %7s %6s  %8s %8s  %s\n' job auto cpu gpu ratio 'cpu draw' 'gpu draw' 'auto chose'
unit=(--view '0,0,1,1')
job 'rgb' rgb
job 'rand100k' rand100k
job 'micro2M' micro2M
job 'rand1M 4096' rand1M -s 4096
job 'rand100k 4096 exact' rand100k -s 4096 --exact
job 'faint100k 2048' faint100k -s 2048
job 'faint100k 8192' faint100k -s 8192
job 'clusters20M 2048' clusters20M -s 2048
job 'snow, 300 frames' snow --frames 0:300
job 'points 50M density 4096' points-50000000.npy "${unit[@]}" -s 4096 --blend density
job 'points 50M faint 2px 8192' points-50000000.npy "${unit[@]}" -s 8192 --radius 2px --alpha 0.02
job 'points 50M faint 12px 8192' points-50000000.npy "${unit[@]}" -s 8192 --radius 12px --alpha 0.01
