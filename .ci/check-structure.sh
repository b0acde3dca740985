#!/bin/bash
# Checks, from the repository's root, that includes go one way and that no source file is too long.
set -euo pipefail

readonly MOST_LINES=500
status=0

sources() {
    find "$@" -regextype posix-extended -regex '.*\.(c|h|cpp|cu|cuh)' -print0
}

# Reports each include under the folder $1 that is not written from the root and inside the rest.
may_include() {
    local folder=$1 IFS='|' found
    shift
    found=$(sources "$folder" | xargs -0r grep -HnE '^\s*#\s*include\s*"' |
        grep -vE "include\s*\"($*)/([^./]+/)*[^/]+\"" || true)
    [[ -n $found ]] || return 0
    printf '%s\n%s/ may include only from: %s\n' "$found" "$folder" "$*" >&2
    status=1
}

may_include cmd cmd bench scenes formats kernels
may_include bench bench scenes formats kernels
may_include scenes scenes formats kernels/core
may_include formats formats kernels/core
may_include kernels kernels
may_include kernels/core kernels/core

sources cmd bench scenes formats kernels tests | xargs -0 awk -v most=$MOST_LINES '
    FNR == most + 1 { print FILENAME ": over " most " lines; give it one job"; found = 1 }
    END { exit found }' >&2 || status=1

exit $status
