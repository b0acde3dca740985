#!/bin/bash
# Checks, from the repository's root, that includes go one way, that no source file is too long,
# that no type name is defined twice, and that only cmd/ has variables that outlive a call.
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

# Each back end defines Lanes and LaneMask as its own vector types, for kernels/core/shade.h.
# shellcheck disable=SC2016
sources cmd bench scenes formats kernels tests | xargs -0 awk '
    /^} [A-Z][A-Za-z0-9]*;/ { define($2) }
    /^typedef .* [A-Z][A-Za-z0-9]*;$/ && !/^typedef struct [A-Z]/ { define($NF) }
    /^(struct|class|union|enum class) .*[{]/ { sub(/^enum |align[a-z]*[(][^)]*[)] /, ""); define($2) }
    function define(name) {
        sub(/;/, "", name)
        if (name in files && files[name] != FILENAME && name !~ /^(Lanes|LaneMask)$/) {
            print FILENAME ": " files[name] " also defines " name "; rename one"
            found = 1
        }
        files[name] = FILENAME
    }
    END { exit found }' >&2 || status=1

# cjson_lock guards a variable inside cJSON.
if sources bench scenes formats kernels | xargs -0 grep -HnE '^\s*static [^(]*[=;]' |
    grep -vE '^bench/peers/|\b(const|constexpr|cjson_lock)\b' >&2; then
    echo 'only cmd/ may have static variables; keep these in an object that the caller owns' >&2
    status=1
fi

exit $status
