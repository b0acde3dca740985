#!/bin/bash
# Usage: bench/animation.sh [OPTION...]
#        FRAMES=200 bench/animation.sh --backend cpu
#
# Measures whole-process frame rates and peak memory on the snow scene at 1024 x 1024, and says
# which stage limits each. Options go to every `circler render`. The PNGs take about 1 MB each in
# $RAM_DISK (/dev/shm). $CIRCLER is the program (build/circler), and $FRAMES the film's length (2000).
set -euo pipefail
export LC_ALL=C

circler=${CIRCLER:-$(dirname "$0")/../build/circler}
frames=${FRAMES:-2000}
options=("$@")
work=$(mktemp -d -p "${RAM_DISK:-/dev/shm}")
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$0: $1" >&2
    exit 1
}

# Usage: statistic NAME N, for the Nth word on that line of the last --stats.
statistic() {
    awk -v name="$1" -v field="$2" '$1 == name { print $field }' "$work/stats"
}

# Usage: measure TITLE COUNT OPTION...
measure() {
    local title=$1 count=$2 start=$EPOCHREALTIME
    shift 2
    "$circler" render snow --frames "0:$count" --stats "${options[@]}" "$@" 2>"$work/stats" ||
        fail "$(cat "$work/stats")"
    local microseconds=$((${EPOCHREALTIME/./} - ${start/./}))
    [[ $(statistic frames 2) == "$count" ]] || fail "$title: not every frame was drawn"
    printf '%-18s %7d %9d %9s %7s %7s %7s %7s  %-7s %s\n' "$title" "$count" \
        $((count * 1000000 / microseconds)) "$(statistic memory 2)" "$(statistic read 4)" \
        "$(statistic draw 4)" "$(statistic encode 4)" "$(statistic write 4)" \
        "$(statistic limit 2)" "$(sed -n 's/^backend *\([^(]*\) (.*/\1/p' "$work/stats")"
}

# Frames of the film must equal those that the CPU draws alone.
verify_pngs() {
    local frame
    for frame in 0 $((frames / 2)) $((frames - 1)); do
        "$circler" render snow "${options[@]}" --backend cpu --frames "$frame" -o - |
            cmp -s - "$work/png/$frame.png" || fail "frame $frame is wrong"
    done
}

printf '%-18s %7s %9s %9s %7s %7s %7s %7s  %-7s %s\n' output frames frames/s 'peak MiB' \
    read draw encode write limit backend
measure 'PNG to a RAM disk' "$frames" -o "$work/png/%d.png"
verify_pngs
rm -r "$work/png"
measure 'PPM to /dev/null' "$frames" --format ppm -o /dev/null

# One back end for both lengths, since auto may rightly choose differently for a short film.
backend=$(statistic backend 2)
[[ $(statistic backend 3) != and ]] || backend=gpu
measure 'PNG to /dev/null' 100 --backend "$backend" -o /dev/null
short=$(statistic memory 2)
measure 'PNG to /dev/null' $((5 * frames)) --backend "$backend" -o /dev/null
awk -v short="$short" -v long="$(statistic memory 2)" -v frames=$((5 * frames)) 'BEGIN {
    printf "\nStages are in milliseconds a frame, on one thread.\n"
    printf "Peak memory at %d frames is %.2f times that at 100.\n", frames, long / short
}'
