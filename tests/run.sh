#!/bin/bash
# Usage: tests/run.sh [--under COMMAND] PROGRAM...
#
# Runs cmocka programs from the repository's root, $JOBS at a time, each under COMMAND where one is
# given. Shows a line for each, why any test was skipped, and all the output of one that fails.
set -euo pipefail

under=()
if [[ ${1-} == --under ]]; then
    read -ra under <<<"$2"
    shift 2
fi
if (($# == 0)); then
    echo "tests/run.sh: there is no test program to run" >&2
    exit 2
fi

export CMOCKA_MESSAGE_OUTPUT=stdout
export ASAN_OPTIONS=allocator_may_return_null=1:${ASAN_OPTIONS-}
export TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1:${TSAN_OPTIONS-}
export UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS-}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Prints the passed, failed and skipped tests of a log. A test that began and has no verdict
# crashed. A program that ran none, or that failed with no test to blame, counts as one failure.
count() {
    LC_ALL=C awk -v status="$2" '
        /\[ RUN      \]/ { begun++; open = 1 }
        open && /\[       OK \]/ { passed++; open = 0 }
        open && /\[  SKIPPED \]/ { skipped++; open = 0 }
        open && /\[  FAILED  \]/ { open = 0 }
        END {
            failed = begun - passed - skipped
            print passed + 0, (failed == 0 && (status != 0 || begun == 0)) ? 1 : failed, skipped + 0
        }' "$1"
}

run_one() {
    local program=$1 log=$2 status=0 start=$SECONDS passed failed skipped verdict=ok
    "${under[@]}" "$program" </dev/null >"$log" 2>&1 || status=$?
    read -r passed failed skipped < <(count "$log" "$status")
    echo "$passed $failed $skipped" >"$log.counts"
    ((failed == 0)) || verdict=FAILED
    {
        flock 9
        ((failed == 0)) || cat "$log"
        printf '%-6s %-40s %3d of %3d in %3d s\n' "$verdict" "${program##*tests/}" "$passed" \
            $((passed + failed + skipped)) $((SECONDS - start))
        sed -n 's/^skipped: //p' "$log" | uniq -c | sed -E 's/^ *([0-9]+)/         \1 skipped:/'
    } 9>"$logs/lock"
}

limit=${JOBS:-$(nproc)}
started=0
for program in "$@"; do
    ((started < limit)) || wait -n || true
    started=$((started + 1))
    run_one "$program" "$logs/$started" &
done
wait

cat "$logs"/*.counts | awk -v programs=$# '
    { passed += $1; failed += $2; skipped += $3 }
    END {
        failed += programs - NR
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0
    }'
