// Reads a column as doubles, from the types and places in which its file has the cells.
#pragma once

#include "kernels/core/table.h"

void column_view_read(ColumnView view, uint64_t first, size_t count, double *values);

// The read() and gather() of a table that has a view().
void table_read_views(const Table *table, uint64_t first, size_t count, const size_t *columns,
                      size_t column_count, double *const *values);
void table_gather_views(const Table *table, const uint32_t *rows, size_t count,
                        const size_t *columns, size_t column_count, double *const *values);

// Whether these are integers, of which one has more digits than a double keeps.
bool column_view_loses_digits(ColumnView view, uint64_t count);
