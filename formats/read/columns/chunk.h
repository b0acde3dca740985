// Some thousands of rows on their way into a table. A thread fills its own chunk, hands it to
// memory_table_append(), and uses it again.
#pragma once

#include "formats/read/columns/labels.h"

// From `row` on, rows are on consecutive lines, starting with `line`.
typedef struct {
    uint64_t row, line;
} LineRun;

typedef struct {
    double *values; // NULL for a column that is not wanted
    Labels labels;
} ChunkColumn;

typedef struct {
    size_t rows, capacity;
    ChunkColumn *columns;
    size_t column_count;
    LineRun *runs;
    size_t run_count, run_capacity;
    uint64_t line_offset; // added to every line, for a parser that learns late where it started
} Chunk;

// NULL in `wanted` wants every column.
Chunk *chunk_create(size_t column_count, const bool *wanted, Error *error) MUST_CHECK;
void chunk_free(Chunk *chunk);
void chunk_clear(Chunk *chunk);

// Makes room for `rows` in all. Set a row's every wanted value, then count it in `rows`.
bool chunk_reserve(Chunk *chunk, size_t rows, Error *error) MUST_CHECK;

// Makes row number `rows`, the next to be counted, start a run of lines. A chunk that is never
// told of lines gives a table without line_of_row().
bool chunk_start_run(Chunk *chunk, uint64_t line, Error *error) MUST_CHECK;

// Sets a cell of a text column.
bool chunk_set_text(Chunk *chunk, size_t column, size_t row, Bytes text, Error *error) MUST_CHECK;
