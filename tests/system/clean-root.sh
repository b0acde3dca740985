#!/bin/bash
# Shows that the README's two commands are all that a new machine needs. Builds a Debian root with
# only make and git, clones the last commit into it, and runs them there. Needs root.
#
# $SUITE names the release, and $MIRROR where to get it.
set -euo pipefail
PATH=$PATH:/usr/sbin

if ((EUID != 0)); then
    echo "clean-root.sh: debootstrap and chroot need root" >&2
    exit 1
fi

# /tmp often forbids the devices and programs that a root needs.
root=$(mktemp -d -p /var/tmp circler-root.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# Its mounts are made in a namespace of their own, and so are gone before the root is removed.
unshare --mount debootstrap --variant=minbase --include=make,git "${SUITE:-bookworm}" "$root" \
    ${MIRROR:+"$MIRROR"} | tail -n 1
cp /etc/hosts "$root/etc/hosts"
git clone --quiet --no-hardlinks . "$root/circler"

unshare --mount --pid --kill-child --mount-proc="$root/proc" chroot "$root" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} bash -exc '
        if type cc || type nvcc; then exit 1; fi 2>/dev/null
        cd /circler
        make demo
        test -s build/demo.png
        make test'
