// Evaluates a ComputedRows on the host. Any thread may call these.
#pragma once

#include "kernels/core/computed_rows.h"

// As Table.read() and Table.gather(). `kept_list` is what kept_rows_list() gives for all the kept
// rows, or NULL, and then each listed row is searched for.
void computed_read(const ComputedRows *rows, uint64_t first, size_t count, const size_t *columns,
                   size_t column_count, double *const *values);
void computed_gather(const ComputedRows *rows, const uint32_t *kept_list, const uint32_t *listed,
                     size_t count, const size_t *columns, size_t column_count,
                     double *const *values);

// Sets `rows->kept` to the rows in which a variable is neither 0 nor missing, and counts them. The
// caller frees its arrays.
bool computed_keep_rows(ComputedRows *rows, size_t variable, Pool *pool, uint64_t *count,
                        Error *error) MUST_CHECK;
