#!/bin/bash
# Usage: nvcc-fault.sh RECORD NVCC [FLAG...]
#
# Prints why this CUDA compiler cannot build circler, or nothing where it can. A trial compilation
# takes a second or two, so one that succeeded is noted in the file RECORD and not repeated.
set -uo pipefail
record=$1
shift

release=$("$1" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p')
if [[ -z $release ]]; then
    echo 'does not run'
elif ((${release%%.*} < 12)); then
    echo "is release $release, older than 12"
elif [[ $(cat "$record" 2>/dev/null) != "$release $*" ]]; then
    mkdir -p "$(dirname "$record")"
    # nvcc includes its own headers and the C library's even in an empty file.
    if output=$("$@" -x cu -c /dev/null -o "$record.o" 2>&1); then
        echo "$release $*" >"$record"
    else
        reason=$(grep -m 1 -iE 'error|fatal' <<<"$output" || head -n 1 <<<"$output")
        echo "is release $release and cannot compile here (${reason:-it gives no reason})"
    fi
    rm -f "$record.o"
fi
