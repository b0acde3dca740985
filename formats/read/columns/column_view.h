// Reads a column as doubles, from the types and places in which its file has the cells.
#pragma once

#include "kernels/core/cells.h"

void column_view_read(ColumnView view, uint64_t first, size_t count, double *values);
void column_view_gather(ColumnView view, const uint32_t *rows, size_t count, double *values);

// Whether these are integers, of which one has more digits than a double keeps.
bool column_view_loses_digits(ColumnView view, uint64_t count);
