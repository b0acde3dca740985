// Makes a table of lines that their format has cut into cells, as by fixed columns.
#pragma once

#include "formats/read/columns/column_list.h"
#include "formats/read/columns/row_buffer.h"
#include "formats/read/text/lines.h"
#include "formats/read/text/words.h"

// What a cell holds. All but a coordinate are missing where they hold something else.
typedef enum { ATOM_COORDINATE, ATOM_NUMBER, ATOM_INTEGER, ATOM_SERIAL, ATOM_TEXT } AtomCellKind;

// Coordinates come first, in the order x, y, z.
typedef struct {
    const char *name;
    AtomCellKind kind;
} AtomColumn;

bool atom_columns_list(const AtomColumn *columns, size_t count, ColumnList *list,
                       Error *error) MUST_CHECK;

// All zeros after a failure to start, which atom_rows_finish() accepts.
typedef struct {
    const AtomColumn *columns;
    RowBuffer *buffer;
    Table *table;
    uint64_t next_line;
} AtomRows;

// NULL in `wanted` wants every column.
bool atom_rows_start(AtomRows *rows, const AtomColumn *columns, size_t count, const bool *wanted,
                     Error *error) MUST_CHECK;
// Adds the line last taken, which has a cell for each column.
bool atom_rows_add(AtomRows *rows, const Lines *lines, const Bytes *cells, Error *error) MUST_CHECK;
// Frees the rest. Returns the table if `ok` and that succeeds, and otherwise NULL.
Table *atom_rows_finish(AtomRows *rows, bool ok, Error *error);

// A line that was peeked at `offset`, with the blanks at its start.
static inline Bytes line_with_indent(const Lines *lines, size_t offset, Line line) {
    return bytes_between(source_window(lines->source).data + offset, bytes_end(line.text));
}

// The characters from `start`, counted from 0, without blanks at either end.
static inline Bytes fixed_field(Bytes line, size_t start, size_t width) {
    line = bytes_after(line, MIN_OF(start, line.size));
    return text_trim((Bytes){line.data, MIN_OF(width, line.size)});
}
