#!/bin/bash
# Usage: .ci/need.sh [--optional] GROUP...
#
# Installs the Debian or Ubuntu packages that the groups below need and this machine lacks. It looks
# for the header or program itself, so one that came from elsewhere counts. Where it may not
# install, it prints the command and fails, or with --optional goes on.
set -euo pipefail

# group     kind    what to look for          packages
needs() {
    cat <<EOF
make        program make                      make
build       c       stdio.h                   gcc libc6-dev
build       c++     cstddef                   g++
build       c       png.h                     libpng-dev
build       c       zlib.h                    zlib1g-dev
build       c       cjson/cJSON.h             libcjson-dev
build       c       isa-l/igzip_lib.h         libisal-dev
build       c       utf8proc.h                libutf8proc-dev
build       c++     fast_float/fast_float.h   libfast-float-dev
build       c       stb/stb_truetype.h        libstb-dev
build       font    DejaVuSans.ttf            fonts-dejavu-core
build       c       zstd.h                    libzstd-dev
build       c       lz4.h                     liblz4-dev
build       c       snappy-c.h                libsnappy-dev
build       c       hdf5/serial/hdf5.h        libhdf5-dev
test        c       cmocka.h                  libcmocka-dev
test-tools  program xz                        xz-utils
test-tools  program pngcheck                  pngcheck
test-tools  program ffprobe                   ffmpeg
test-tools  program parallel                  parallel
test-tools  program groff                     groff-base
test-tools  program jsonschema                python3-jsonschema
test-tools  program python3                   python3
lint        program clang                     clang
lint        program clang-format-19           clang-format-19
lint        program clang-tidy-19             clang-tidy-19
lint        program shellcheck                shellcheck
lint        c       cairo/cairo.h             libcairo2-dev
venv        python  ensurepip                 python3-venv
fuzz        program clang                     clang
fuzz        package libclang-rt-dev           libclang-rt-dev
peers       c       cairo/cairo.h             libcairo2-dev
peers       program time                      time
peers       package mesa-vulkan-drivers       mesa-vulkan-drivers
peers       package libegl1                   libegl1
peers       package libgl1                    libgl1
peers       package libxkbcommon0             libxkbcommon0
peers       package libdbus-1-3               libdbus-1-3
gallery     program pngquant                  pngquant
release     program git                       git
release     program dpkg-shlibdeps            dpkg-dev
cluster     program slurmctld                 slurmctld
cluster     program slurmd                    slurmd
cluster     program sbatch                    slurm-client
cluster     program munged                    munge
cluster     program mpiexec.hydra             mpich
cluster     program ip                        iproute2
clean-root  program git                       git
clean-root  program debootstrap               debootstrap
EOF
}

has_header() {
    local -a command
    read -ra command <<<"$1 ${CPPFLAGS-}"
    "${command[@]}" -E -x "$2" - <<<"#include <$3>"
}

is_present() {
    case $1 in
    c) has_header "${CC:-cc}" c "$2" ;;
    c++) has_header "${CXX:-g++}" c++ "$2" ;;
    font) [[ -f /usr/share/fonts/truetype/dejavu/$2 || ${CPPFLAGS-} == *FONT_FILE* ]] ;;
    program) PATH=$PATH:/usr/sbin type -P "$2" ;;
    python) python3 -c "import $2" || /usr/bin/python3 -c "import $2" ;;
    package) [[ $(dpkg-query -W -f '${db:Status-Status}' "$2") == installed ]] ;;
    esac </dev/null >/dev/null 2>&1
}

# sudo may ask for a password only where someone is there to type it.
may_use_sudo() {
    type -P sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

install_packages() {
    local -a apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
    type -P apt-get >/dev/null || return 1
    if ((EUID != 0)); then
        may_use_sudo || return 1
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt-get: $*"
    # One unreachable source, perhaps a third party's, need not stop the installation.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

optional=false
if [[ ${1-} == --optional ]]; then
    optional=true
    shift
fi

missing=()
while read -r group kind name rest; do
    if [[ " $* " == *" $group "* ]] && ! is_present "$kind" "$name"; then
        read -ra packages <<<"$rest"
        missing+=("${packages[@]}")
    fi
done < <(needs)
((${#missing[@]} > 0)) || exit 0

echo "Missing packages: ${missing[*]}"
install_packages "${missing[@]}" && exit 0
cat >&2 <<EOF
They could not be installed from here. On Debian or Ubuntu, run:

    sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}

EOF
$optional && echo "Going on without them; what needs them will be skipped." >&2
