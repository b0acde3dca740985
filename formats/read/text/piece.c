#include "formats/read/text/piece.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/text/cursor.h"
#include "formats/read/text/number.h"
#include "kernels/core/memory.h"

// Rows that leave out most of their cells could otherwise fill memory from a small file.
enum { MOST_CELLS_PER_BYTE = 16, FREE_CELLS = 1 << 16 };

static void note_oddity(Oddity *oddity, uint64_t line, Bytes text) {
    if (oddity->count++ > 0)
        return;
    oddity->first_line = line;
    (void)snprintf(oddity->first_text, sizeof oddity->first_text, "%.*s", EXCERPT(text));
}

static bool store_text(Piece *piece, const RowPlan *plan, size_t column, Cell cell) {
    Chunk *chunk = piece->chunk;
    if (plan->is_free_form && label_is_missing(cell.text)) {
        chunk->columns[column].values[chunk->rows] = NAN;
        return true;
    }
    if (!cell.is_quoted || !(memchr(cell.text.data, '"', cell.text.size) ||
                             memchr(cell.text.data, '\r', cell.text.size)))
        return chunk_set_text(chunk, column, chunk->rows, cell.text, &piece->error);
    char *buffer = memory_zeroed(cell.text.size, 1, &piece->error);
    const bool ok = buffer && chunk_set_text(chunk, column, chunk->rows,
                                             cell_unescape(cell, buffer), &piece->error);
    free(buffer);
    return ok;
}

static bool store_unusual_number(Piece *piece, const RowPlan *plan, const Field *field,
                                 Bytes text) {
    double *slot = &piece->chunk->columns[field->column].values[piece->chunk->rows];
    if (!plan->is_free_form)
        return word_to_number(text, slot) ||
               error_set(&piece->error, "expected a number in column %zu, but found \"%.*s\"",
                         (size_t)(field - plan->fields) + 1, EXCERPT(text));
    const Value value = value_of(text);
    ColumnFindings *findings = &piece->findings.columns[field->column];
    if (value.kind == VALUE_TEXT)
        note_oddity(&findings->texts, piece->lines, text);
    else if (value.kind == VALUE_SURE && value.mark != field->mark)
        note_oddity(&findings->other_marks, piece->lines, text);
    else if (value.kind == VALUE_AMBIGUOUS && value.mark != field->mark)
        note_oddity(&findings->groups, piece->lines, text);
    *slot = value.under[field->mark];
    return true;
}

// The usual cell: a number, and straight after it the separator or the line's end.
SHARED_INLINE bool take_usual_number(Cursor *cursor, DecimalMark mark, double *value) {
    if (mark == MARK_COMMA && cursor->separator == ',')
        return false;
    cursor_pass_padding(cursor);
    const char *start = cursor->at;
    const Number number = mark == MARK_POINT ? number_parse(start, cursor->end)
                                             : number_parse_comma(start, cursor->end);
    if (!number.end)
        return false;
    *value = number.value;
    cursor->at = number.end;
    if (cursor_end_cell(cursor))
        return true;
    cursor->at = start;
    return false;
}

// Fewer cells than columns. Between separators, the last ones are missing; between blanks, there
// is no telling which are, so the whole row is.
static bool finish_short_row(Piece *piece, const RowPlan *plan, Cursor cursor, size_t cells) {
    const bool is_cut = cursor.at == cursor.end && cursor.at[-1] != '\n';
    if (!plan->is_free_form || (is_cut && plan->refuses_cut_row))
        return error_set(&piece->error, "expected %zu values, but found %zu%s", plan->field_count,
                         cells, is_cut ? ": the file seems to be cut short" : "");
    note_oddity(&piece->findings.short_rows, piece->lines, bytes_of(""));
    Chunk *chunk = piece->chunk;
    if (chunk->rows * plan->field_count >
        FREE_CELLS + MOST_CELLS_PER_BYTE * (size_t)(cursor.at - piece->start))
        return error_set(&piece->error, "expected %zu values, but row after row has far fewer",
                         plan->field_count);
    for (size_t i = plan->separator == SEPARATOR_BLANKS ? 0 : cells; i < plan->field_count; i++)
        if (plan->fields[i].use != FIELD_UNUSED)
            chunk->columns[plan->fields[i].column].values[chunk->rows] = NAN;
    return true;
}

// More cells than columns, which is harmless only if they are empty.
static bool finish_long_row(Piece *piece, const RowPlan *plan, Cursor *cursor) {
    size_t cells = plan->field_count;
    for (size_t taken = cells + 1; cursor->in_record; taken++)
        cells = cursor_take(cursor).text.size > 0 ? taken : cells;
    return cells == plan->field_count ||
           error_set(
               &piece->error, "expected %zu values, but found %zu%s", plan->field_count, cells,
               plan->is_free_form ? ": a cell that holds the separator needs double quotes" : "");
}

SHARED_INLINE bool parse_row(Piece *piece, const RowPlan *plan, Cursor *cursor) {
    const ChunkColumn *columns = piece->chunk->columns;
    const size_t row = piece->chunk->rows;
    const Field *field = plan->fields, *const fields_end = field + plan->field_count;
    for (cursor->in_record = true; field < fields_end && cursor->in_record; field++) {
        if (field->use == FIELD_UNUSED) {
            cursor_take(cursor);
        } else if (field->use == FIELD_TEXT) {
            if (!store_text(piece, plan, field->column, cursor_take(cursor)))
                return false;
        } else if (!take_usual_number(cursor, field->mark, &columns[field->column].values[row]) &&
                   !store_unusual_number(piece, plan, field, cursor_take(cursor).text)) {
            return false;
        }
    }
    if (cursor->in_record) {
        Cursor rest = *cursor;
        const bool ok = finish_long_row(piece, plan, &rest);
        *cursor = rest;
        return ok;
    }
    return field == fields_end || cursor->fault != QUOTES_FINE ||
           finish_short_row(piece, plan, *cursor, (size_t)(field - plan->fields));
}

static bool is_comment(const RowPlan *plan, Cursor cursor) {
    const size_t mark = cursor_comment_mark(cursor);
    if (mark == 0 || !plan->starts_with_text || cursor.at + mark == cursor.end ||
        is_blank(cursor.at[mark]))
        return mark > 0;
    size_t cells = 0;
    for (cursor.in_record = true; cursor.in_record; cells++)
        cursor_take(&cursor);
    return cells != plan->field_count;
}

// Most rows show by their first character that they are neither empty nor a comment. The cursor is
// copied only after that, since the copy stalls the processor for as long as a number takes.
SHARED_INLINE bool holds_no_row(const RowPlan *plan, Cursor *cursor) {
    cursor_pass_padding(cursor);
    if (cursor->at == cursor->end)
        return true;
    const uint8_t first = (uint8_t)*cursor->at;
    if (__builtin_expect(first >= '-' && first != '/' && first != '`' &&
                             first != (uint8_t)cursor->separator,
                         true))
        return false;
    if (first == '"' && cursor->end - cursor->at > 1 && cursor->at[1] != '"')
        return false;
    return cursor_at_empty_line(*cursor) || (plan->is_free_form && is_comment(plan, *cursor));
}

// A cell that may yet be closed is left for the next batch.
static bool judge_quotes(Piece *piece, QuoteFault fault) {
    if (fault == QUOTES_UNCLOSED && !piece->is_final && piece->end - piece->stop <= LINE_LIMIT)
        return true;
    return error_set(&piece->error,
                     "a cell opens with a double quote that is not closed%s; inside quotes, write "
                     "a quote twice",
                     piece->end - piece->stop > LINE_LIMIT ? " within the limit of 1 MiB" : "");
}

SHARED_INLINE bool add_row(Piece *piece, const RowPlan *plan, Cursor *cursor, bool starts_run) {
    Chunk *chunk = piece->chunk;
    if (chunk->rows == chunk->capacity && !chunk_reserve(chunk, chunk->rows + 1, &piece->error))
        return false;
    if (starts_run && !chunk_start_run(chunk, cursor->lines, &piece->error))
        return false;
    if (!parse_row(piece, plan, cursor))
        return false;
    chunk->rows += cursor->fault == QUOTES_FINE;
    return true;
}

SHARED_INLINE bool parse_rows(Piece *piece, const RowPlan *plan, char separator) {
    Cursor cursor = {piece->start, piece->end, separator, plan->is_free_form, false, 0, 0};
    for (uint64_t next_in_run = UINT64_MAX;;) {
        const char *start = piece->stop = cursor.at;
        const uint64_t line = piece->lines = cursor.lines;
        if (start >= piece->limit)
            return true;
        bool ok = true;
        if (holds_no_row(plan, &cursor)) {
            cursor = cursor_pass_line(cursor);
        } else {
            ok = add_row(piece, plan, &cursor, line != next_in_run);
            next_in_run = line + 1;
        }
        if (cursor.at - start > LINE_LIMIT + 1) // with its line feed
            return line_limit_error(&piece->error);
        if (cursor.fault != QUOTES_FINE)
            return judge_quotes(piece, cursor.fault);
        if (!ok)
            return false;
    }
}

void piece_parse(Piece *piece, const RowPlan *plan) {
    chunk_clear(piece->chunk);
    piece->findings.short_rows.count = 0;
    memset(piece->findings.columns, 0, plan->schema->column_count * sizeof(ColumnFindings));
    // The two commonest separators get a loop of their own, in which they are constants.
    if (plan->separator == ',')
        piece->has_failed = !parse_rows(piece, plan, ',');
    else if (plan->separator == SEPARATOR_BLANKS)
        piece->has_failed = !parse_rows(piece, plan, SEPARATOR_BLANKS);
    else
        piece->has_failed = !parse_rows(piece, plan, plan->separator);
    if (plan->derive && !piece->has_failed)
        plan->derive(plan->context, piece->chunk);
}
