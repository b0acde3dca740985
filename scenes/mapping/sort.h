// A stable parallel sort of rows that keeps only their numbers: 4 bytes a row.
#pragma once

#include "kernels/core/pool.h"

// Writes the keys of at most SORT_BATCH rows, whose numbers rise. Several threads call it at once.
enum { SORT_BATCH = 1024 };
typedef void SortKeys(const void *source, const uint32_t *rows, size_t count, uint64_t *keys);

// Leaves in `sorted` the row numbers in order of rising keys, to be freed, or NULL where the rows
// are in that order already.
bool sort_rows(SortKeys *keys, const void *source, uint32_t rows, Pool *pool, uint32_t **sorted,
               Error *error) MUST_CHECK;
