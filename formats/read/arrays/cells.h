// Reads one array of a layout into a table's columns.
#pragma once

#include "formats/read/arrays/layout.h"
#include "formats/read/columns/typed_table.h"

// `wanted` and `columns` have an item for each of the array's own columns.
bool layout_array_read(ArrayStore *store, const LayoutArray *array, uint64_t frame, uint64_t rows,
                       const bool *wanted, TypedColumn *columns, Pool *pool,
                       Error *error) MUST_CHECK;

// Replaces a column's numbers by labels of their digits.
bool typed_column_to_labels(TypedColumn *column, uint64_t rows, Error *error) MUST_CHECK;
