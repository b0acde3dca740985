#!/bin/sh
# Usage: parallel.sh SHARDS INPUT... -o PATTERN [OPTION...]
#        parallel.sh 8 melt.dump -o frames/%04d.png
#
# Splits a film into shards with GNU parallel. One circler already uses every core of its machine,
# so this is for several machines that share a file system. Name them in $PARALLEL:
#
#        PARALLEL='--sshlogin 1/node1,1/node2 --workdir .' parallel.sh 8 ...
#
# After an interruption, the same command draws only the missing frames.
set -eu

if [ $# -lt 2 ]; then
    echo "usage: $0 SHARDS INPUT... -o PATTERN [OPTION...]" >&2
    exit 2
fi
shards=$1
shift

seq 0 $((shards - 1)) | parallel --quote circler render "$@" --shard "{}/$shards" --skip-existing
