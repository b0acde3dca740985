// Some thousands of parsed rows that are not in a table yet. A thread fills its own buffer, hands
// it to memory_table_append(), and uses it again.
#pragma once

#include "formats/read/columns/labels.h"

// From `row` on, rows are on consecutive lines, starting with `line`.
typedef struct {
    uint64_t row, line;
} LineRun;

typedef struct {
    double *values; // NULL for a column that is not wanted
    Labels labels;  // in the input's bytes, which may not be UTF-8
} BufferedColumn;

typedef struct {
    size_t rows, capacity;
    BufferedColumn *columns;
    size_t column_count;
    LineRun *runs;
    size_t run_count, run_capacity;
    uint64_t line_offset; // added to every line, for a parser that learns late where it started
} RowBuffer;

// NULL in `wanted` wants every column.
RowBuffer *row_buffer_create(size_t column_count, const bool *wanted, Error *error) MUST_CHECK;
void row_buffer_free(RowBuffer *buffer);
void row_buffer_clear(RowBuffer *buffer);

// Makes room for `rows` in all. Set a row's every wanted value, then count it in `rows`.
bool row_buffer_reserve(RowBuffer *buffer, size_t rows, Error *error) MUST_CHECK;

// Makes row number `rows`, the next to be counted, start a run of lines. A buffer that is never
// given a line gives a table without line_of_row().
bool row_buffer_start_run(RowBuffer *buffer, uint64_t line, Error *error) MUST_CHECK;

// Sets a cell of a text column.
bool row_buffer_set_text(RowBuffer *buffer, size_t column, size_t row, Bytes text,
                         Error *error) MUST_CHECK;
