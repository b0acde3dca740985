// A table that holds its own values: 8 bytes a cell, or 4 where that loses nothing.
#pragma once

#include "formats/read/columns/row_buffer.h"
#include "formats/read/series.h"
#include "kernels/core/pool.h"

// A table of no rows, which will keep the wanted columns: all of them for NULL.
Table *memory_table_create(size_t column_count, const bool *wanted, Error *error) MUST_CHECK;

// Makes labels() show a column as text, even if all its cells are missing.
void memory_table_mark_text(Table *table, size_t column);

// Adds the buffers' rows in order, and clears the buffers. They have the table's columns; one that
// a buffer lacks is missing in its rows. After a failure the table can only be closed.
bool memory_table_append(Table *table, RowBuffer *const *buffers, size_t count, Pool *pool,
                         Error *error) MUST_CHECK;
