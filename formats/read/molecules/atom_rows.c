#include "formats/read/molecules/atom_rows.h"

#include <math.h>

#include "formats/read/columns/memory_table.h"

enum { BUFFERED_ROWS = 4096 };

bool atom_columns_list(const AtomColumn *columns, size_t count, ColumnList *list, Error *error) {
    for (unsigned i = 0; i < count; i++) {
        const AtomCellKind kind = columns[i].kind;
        const ColumnRole other_role = kind == ATOM_SERIAL ? ROLE_COUNTER : ROLE_NONE;
        if (!column_list_add(list, bytes_of(columns[i].name),
                             kind == ATOM_TEXT ? COLUMN_TEXT : COLUMN_NUMBER,
                             kind == ATOM_COORDINATE ? ROLE_X + i : other_role, error))
            return false;
    }
    return true;
}

bool atom_rows_start(AtomRows *rows, const AtomColumn *columns, size_t count, const bool *wanted,
                     Error *error) {
    *rows = (AtomRows){.columns = columns, .buffer = row_buffer_create(count, wanted, error)};
    if (!rows->buffer || !(rows->table = memory_table_create(count, wanted, error)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (columns[i].kind == ATOM_TEXT)
            memory_table_mark_text(rows->table, i);
    return true;
}

// A number too long for its field is written as stars or in another base, and "1E10" is such a one.
static double integer_of(Bytes cell) {
    const bool is_negative = bytes_start_with(cell, "-");
    uint64_t size = 0;
    if (!word_to_count(bytes_after(cell, is_negative), &size))
        return NAN;
    return is_negative ? -(double)size : (double)size;
}

static bool set_cell(AtomRows *rows, const Lines *lines, size_t column, Bytes cell, Error *error) {
    RowBuffer *buffer = rows->buffer;
    const AtomCellKind kind = rows->columns[column].kind;
    double *value = &buffer->columns[column].values[buffer->rows];
    *value = kind == ATOM_INTEGER || kind == ATOM_SERIAL ? integer_of(cell) : NAN;
    if (kind == ATOM_TEXT)
        return cell.size == 0 || row_buffer_set_text(buffer, column, buffer->rows, cell, error);
    if (kind == ATOM_INTEGER || kind == ATOM_SERIAL || word_to_number(cell, value))
        return true;
    *value = NAN;
    return kind == ATOM_NUMBER ||
           lines_error(lines, error, "expected a number in the columns of %s, but found \"%.*s\"",
                       rows->columns[column].name, EXCERPT(cell));
}

static bool flush(AtomRows *rows, Error *error) {
    return memory_table_append(rows->table, &rows->buffer, 1, NULL, error);
}

bool atom_rows_add(AtomRows *rows, const Lines *lines, const Bytes *cells, Error *error) {
    RowBuffer *buffer = rows->buffer;
    if (!row_buffer_reserve(buffer, buffer->rows + 1, error) ||
        ((buffer->rows == 0 || lines->consumed != rows->next_line) &&
         !row_buffer_start_run(buffer, lines->consumed, error)))
        return false;
    rows->next_line = lines->consumed + 1;
    for (size_t i = 0; i < buffer->column_count; i++)
        if (buffer->columns[i].values && !set_cell(rows, lines, i, cells[i], error))
            return false;
    return ++buffer->rows < BUFFERED_ROWS || flush(rows, error);
}

Table *atom_rows_finish(AtomRows *rows, bool ok, Error *error) {
    ok = ok && flush(rows, error);
    row_buffer_free(rows->buffer);
    if (!ok && rows->table)
        rows->table->close(rows->table);
    return ok ? rows->table : NULL;
}
