// One line of a benchmark's results.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { RESULT_MEASURED, RESULT_SKIPPED, RESULT_FAILED } ResultState;
typedef enum { UNIT_NONE, UNIT_BYTES, UNIT_CIRCLES, UNIT_FRAMES } WorkUnit;

// A result is compared only with the peers and the limit of its own case and group.
typedef enum {
    COMPARISON_NONE,
    COMPARISON_DEVICE,
    COMPARISON_TRANSFERS,
    COMPARISON_HOST
} ComparisonGroup;
// A peer is another way to do the work. A limit shows the most that the machine allows.
typedef enum { VARIANT_ORDINARY, VARIANT_PEER, VARIANT_LIMIT } VariantRole;

typedef struct {
    const char *name; // "circler" for the shipped code
    const char *backend;
    ComparisonGroup group;
    VariantRole role;
} BenchVariant;

typedef struct {
    const char *suite;
    char *case_name;
    BenchVariant variant;
    WorkUnit unit;
    double amount; // of work in one run

    ResultState state;
    char *reason; // why it was skipped or failed
    unsigned repeats;
    double ms, min_ms, max_ms; // `ms` is the median
    bool is_verified;          // false where the work has no output to check
} BenchResult;

typedef struct {
    BenchResult *items; // the results of a suite, and of a case, are together
    size_t count;
} BenchResults;

// Each of these is 0 where it does not apply.

// Units a second.
double result_rate(const BenchResult *result);
// The result's rate over its limit's, or the limit's time over the result's where the limit does no
// work. A limit that does no work holds for every case of its suite.
double result_share_of_limit(BenchResults results, const BenchResult *result);
// How many times as fast as the fastest peer.
double result_ratio_to_peer(BenchResults results, const BenchResult *result);
