#!/bin/bash
# Usage: notices.sh [LIBRARY...]
#
# Prints the notices of the code compiled into circler, and of each bundled library. They are taken
# from the packages that the build used. $NVCC is the CUDA compiler, if there was one, and
# $HDF5_LIBS is empty in a build without libhdf5.
set -euo pipefail

heading() {
    printf '\n%s\n%s\n\n' "$1" "${1//?/=}"
}

# Debian's notices point to common licences that the user's machine may not have.
package_notice() {
    local notice=/usr/share/doc/$1/copyright licence
    heading "$1 $(dpkg-query -W -f '${Version}\n' "$1" | head -n 1)"
    cat "$notice"
    for licence in /usr/share/common-licenses/*; do
        if grep -qE "$licence([^-.[:alnum:]]|\.?$)" "$notice"; then
            heading "$1: $licence"
            cat "$licence"
        fi
    done
}

package_of() {
    dpkg-query -S "*/$1" 2>/dev/null | sed -n '1s/:.*//p' && return
    echo "notices.sh: no Debian package holds $1, so its notice is unknown" >&2
    return 1
}

cuda_notices() {
    local toolkit agreement cub
    toolkit=$(dirname "$(realpath "$(type -P "$NVCC")")")/..
    heading "NVIDIA CUDA runtime, $("$NVCC" --version | grep -o 'release [0-9.]*')"
    echo "Copyright NVIDIA Corporation. It is linked statically, and distributed under the CUDA"
    echo "Toolkit's licence agreement: https://docs.nvidia.com/cuda/eula/"
    for agreement in "$toolkit"/EULA.txt /usr/share/doc/nvidia-cuda-toolkit/copyright; do
        [[ ! -f $agreement ]] || cat "$agreement"
    done
    heading "CUB, which the benchmarks compare with"
    cub=$("$NVCC" -M -x cu <(echo '#include <cub/version.cuh>') | grep -o '[^ ]*/cub/version.cuh')
    sed '/^#/,$d' "$cub"
}

echo "This copy of circler contains the following work of others."
heading "Colour maps and text"
cat docs/notices.txt
heading "turbo and ColorBrewer's maps: the Apache License"
cat /usr/share/common-licenses/Apache-2.0
for file in fast_float/fast_float.h include/utf8proc.h stb/stb_truetype.h dejavu/DejaVuSans.ttf \
    include/zstd.h include/lz4.h include/snappy-c.h ${HDF5_LIBS:+serial/hdf5.h include/libaec.h} \
    "${@##*/}"; do
    package=$(package_of "$file")
    package_notice "$package"
done
heading "Parts of GCC's run-time libraries"
echo "Copyright Free Software Foundation, Inc. They are linked statically, under the GNU General"
echo "Public License, version 3, with the GCC Runtime Library Exception, version 3.1."
[[ -z ${NVCC-} ]] || cuda_notices
