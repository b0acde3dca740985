// A stable parallel sort of rows that keeps only their numbers: 4 bytes a row.
#pragma once

#include <math.h>

#include "kernels/core/pool.h"

// Writes the keys of at most SORT_BATCH rows, whose numbers rise. Several threads call it at once.
enum { SORT_BATCH = 1024 };
typedef void SortKeys(const void *source, const uint32_t *rows, size_t count, uint64_t *keys);

// An integer that sorts as the number does, with NaN first.
static inline uint64_t sort_key(double number) {
    const union {
        double number;
        uint64_t bits;
    } key = {number};
    const uint64_t sign = UINT64_C(1) << 63;
    if (isnan(number))
        return 0;
    return key.bits & sign ? 0 - key.bits : key.bits | sign; // -0 meets 0
}

// Leaves in `sorted` the row numbers in order of rising keys, to be freed, or NULL where the rows
// are in that order already.
bool sort_rows(SortKeys *keys, const void *source, uint32_t rows, Pool *pool, uint32_t **sorted,
               Error *error) MUST_CHECK;
