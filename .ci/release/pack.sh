#!/bin/bash
# Usage: pack.sh archive|deb PROGRAM FOLDER
#
# Leaves a relocatable archive or a Debian package in FOLDER. $NVCC is the CUDA compiler that built
# the program, if one did.
set -euo pipefail
umask 022

kind=$1 program=$2 folder=$3
here=$(dirname "$0")
version=$("$program" --version | sed -nE '1s/^circler ([0-9][^ ]*).*/\1/p')
: "${version:?circler --version does not begin with the version}"

# With the last commit's time on every file, the same build packs to the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$folder"

lay_out() {
    "$here/install.sh" "$1" "$program" >/dev/null
    strip "$1/bin/circler"
}

libraries_beyond_glibc() {
    ldd "$program" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }'
}

pack_archive() {
    local name root libraries
    name=circler-$version-linux-$(uname -m)
    root=$stage/$name
    lay_out "$root"
    mapfile -t libraries < <(libraries_beyond_glibc)
    install -D -m 644 -t "$root/lib/circler" "${libraries[@]}"
    "$here/notices.sh" "${libraries[@]}" >"$root/NOTICES"
    rm -f "$folder"/circler-*.tar.gz
    tar -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
        -czf "$folder/$name.tar.gz" "$name"
    echo "Built $folder/$name.tar.gz, which needs glibc $(oldest_glibc "$root") or later"
}

oldest_glibc() {
    objdump -T "$1/bin/circler" "$1"/lib/circler/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1
}

# dpkg-shlibdeps works only beside a debian/control file.
debian_dependencies() (
    mkdir "$stage/debian"
    cd "$stage"
    touch debian/control
    dpkg-shlibdeps -O "$1" 2>/dev/null | sed 's/^shlibs:Depends=//'
)

pack_deb() {
    local root=$stage/root architecture dependencies package
    architecture=$(dpkg --print-architecture)
    package=$folder/circler_${version}_$architecture.deb
    lay_out "$root/usr"
    gzip -9n "$root/usr/share/man/man1/circler.1"
    "$here/notices.sh" >"$root/usr/share/doc/circler/copyright"
    dependencies=$(debian_dependencies "$root/usr/bin/circler")
    mkdir "$root/DEBIAN"
    cat >"$root/DEBIAN/control" <<EOF
Package: circler
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The circler project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Depends: $dependencies
Suggests: ffmpeg
Section: graphics
Priority: optional
Description: fast, exact renderer of ordered, semi-transparent circles
 circler turns scene files, tables, Parquet, HDF5 and simulation dumps into PNG
 and PPM frames, with the same pixels on the CPU and on an NVIDIA GPU.
EOF
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    rm -f "$folder"/circler_*.deb
    dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
    echo "Built $package"
}

"pack_$kind"
