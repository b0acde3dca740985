#include "formats/read/text/parse_task.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/read/text/cursor.h"
#include "formats/read/text/number.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

// Rows that leave out most of their cells could otherwise fill memory from a small file.
enum { MOST_CELLS_PER_BYTE = 16, FREE_CELLS = 1 << 16 };

static bool store_text(ParseTask *task, const RowFormat *format, size_t column, Cell cell) {
    RowBuffer *buffer = task->buffer;
    if (format->is_free_form && label_is_missing(cell.text)) {
        buffer->columns[column].values[buffer->rows] = NAN;
        return true;
    }
    if (!cell.is_quoted || !(memchr(cell.text.data, '"', cell.text.size) ||
                             memchr(cell.text.data, '\r', cell.text.size)))
        return row_buffer_set_text(buffer, column, buffer->rows, cell.text, &task->error);
    char *unescaped = memory_zeroed(cell.text.size, 1, &task->error);
    const bool ok = unescaped && row_buffer_set_text(buffer, column, buffer->rows,
                                                     cell_unescape(cell, unescaped), &task->error);
    free(unescaped);
    return ok;
}

static bool store_unusual_number(ParseTask *task, const RowFormat *format, const CellRule *rule,
                                 Bytes text) {
    double *slot = &task->buffer->columns[rule->column].values[task->buffer->rows];
    if (!format->is_free_form)
        return word_to_number(text, slot) ||
               error_set(&task->error, "expected a number in column %zu, but found \"%.*s\"",
                         (size_t)(rule - format->cells) + 1, EXCERPT(text));
    const Value value = value_of(text);
    ColumnFindings *findings = &task->findings.columns[rule->column];
    if (rule->use == CELL_DIGITS && value_is_number(value))
        return row_buffer_set_text(task->buffer, rule->column, task->buffer->rows, text,
                                   &task->error);
    if (rule->use == CELL_CHECKED_NUMBER && number_loses_digits(text))
        note_occurrence(&findings->lost_digits, task->lines, text);
    task->is_stray |= value.kind == VALUE_TEXT;
    if (value.kind == VALUE_TEXT)
        note_occurrence(&findings->texts, task->lines, text);
    else if (value.kind == VALUE_SURE && value.mark != rule->mark)
        note_occurrence(&findings->other_marks, task->lines, text);
    else if (value.kind == VALUE_AMBIGUOUS && value.mark != rule->mark)
        note_occurrence(&findings->groups, task->lines, text);
    *slot = value.under[rule->mark];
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

// Whether the cell at hand must take the slow way, which looks at its digits. A number that starts
// with 1 to 9 and ends within 15 characters loses none.
SHARED_INLINE bool needs_digits_check(const CellRule *rule, const Cursor *cursor) {
    enum { EXACT_DIGITS = 15 };
    if (__builtin_expect(rule->use == CELL_NUMBER, true))
        return false;
    const char *at = cursor->at;
    while (at < cursor->end && is_digit(*at))
        at++;
    const ptrdiff_t digits = at - cursor->at;
    return rule->use == CELL_DIGITS || digits == 0 || digits > EXACT_DIGITS ||
           (digits > 1 && *cursor->at == '0');
}

// Fewer cells than columns. Between separators, the last ones are missing; between blanks, there
// is no telling which are, so the whole row is.
static bool finish_short_row(ParseTask *task, const RowFormat *format, Cursor cursor,
                             size_t found) {
    const bool is_cut = cursor.at == cursor.end && cursor.at[-1] != '\n';
    if (!format->is_free_form || (is_cut && format->refuses_cut_row))
        return error_set(&task->error, "expected %zu values, but found %zu%s", format->cell_count,
                         found, is_cut ? ": the file seems to be cut short" : "");
    task->is_stray = true;
    note_occurrence(&task->findings.short_rows, task->lines, bytes_of(""));
    RowBuffer *buffer = task->buffer;
    if (buffer->rows * format->cell_count >
        FREE_CELLS + MOST_CELLS_PER_BYTE * (size_t)(cursor.at - task->start))
        return error_set(&task->error, "expected %zu values, but row after row has far fewer",
                         format->cell_count);
    for (size_t i = format->separator == SEPARATOR_BLANKS ? 0 : found; i < format->cell_count; i++)
        if (format->cells[i].use != CELL_UNUSED)
            buffer->columns[format->cells[i].column].values[buffer->rows] = NAN;
    return true;
}

// More cells than columns, which is harmless only if they are empty.
static bool finish_long_row(ParseTask *task, const RowFormat *format, Cursor *cursor) {
    size_t found = format->cell_count;
    for (size_t taken = found + 1; cursor->in_record; taken++)
        found = cursor_take(cursor).text.size > 0 ? taken : found;
    if (found == format->cell_count)
        return true;
    error_format(&task->error, false, "expected %zu values, but found %zu", format->cell_count,
                 found);
    if (format->is_free_form && format->separator == SEPARATOR_BLANKS)
        error_append(&task->error,
                     ", so this is no plain table. If it is another format, convert it "
                     "to CSV or XYZ; if its cells hold spaces, give its --separator or put them in "
                     "double quotes");
    else if (format->is_free_form)
        error_append(&task->error,
                     ": a cell that holds the separator needs double quotes; if that is not "
                     "\"%c\", give --separator",
                     format->separator);
    return false;
}

SHARED_INLINE bool parse_row(ParseTask *task, const RowFormat *format, Cursor *cursor) {
    const BufferedColumn *columns = task->buffer->columns;
    const size_t row = task->buffer->rows;
    const CellRule *rule = format->cells, *const rules_end = rule + format->cell_count;
    for (cursor->in_record = true; rule < rules_end && cursor->in_record; rule++) {
        if (rule->use == CELL_UNUSED) {
            cursor_take(cursor);
        } else if (rule->use == CELL_TEXT) {
            if (!store_text(task, format, rule->column, cursor_take(cursor)))
                return false;
        } else if ((needs_digits_check(rule, cursor) ||
                    !take_usual_number(cursor, rule->mark, &columns[rule->column].values[row])) &&
                   !store_unusual_number(task, format, rule, cursor_take(cursor).text)) {
            return false;
        }
    }
    if (cursor->in_record) {
        Cursor rest = *cursor;
        const bool ok = finish_long_row(task, format, &rest);
        *cursor = rest;
        return ok;
    }
    return rule == rules_end || cursor->fault != QUOTES_FINE ||
           finish_short_row(task, format, *cursor, (size_t)(rule - format->cells));
}

static bool is_comment(const RowFormat *format, Cursor cursor) {
    const size_t mark = cursor_comment_mark(cursor);
    if (mark == 0 || !format->starts_with_text || cursor.at + mark == cursor.end ||
        is_blank(cursor.at[mark]))
        return mark > 0;
    size_t found = 0;
    for (cursor.in_record = true; cursor.in_record; found++)
        cursor_take(&cursor);
    return found != format->cell_count;
}

// Tables that were joined bring their headers along, and their byte order marks.
static bool repeats_header(ParseTask *task, Bytes header, Bytes rest) {
    rest = bytes_after(rest, bytes_start_with(rest, "\uFEFF") ? strlen("\uFEFF") : 0);
    if (rest.size < header.size || memcmp(rest.data, header.data, header.size) != 0)
        return false;
    rest = bytes_after(rest, header.size);
    if (text_trim(line_take(&rest)).size > 0)
        return false;
    note_occurrence(&task->findings.repeated_headers, task->lines, header);
    return true;
}

// The first and the last byte of the header rule out nearly every row.
SHARED_INLINE bool may_repeat_header(Bytes header, const Cursor *cursor) {
    if (header.size == 0 || (size_t)(cursor->end - cursor->at) < header.size)
        return false;
    return *cursor->at == "\uFEFF"[0] ||
           (*cursor->at == header.data[0] &&
            cursor->at[header.size - 1] == header.data[header.size - 1]);
}

static void note_stray_line(ParseTask *task, const RowFormat *format, Bytes record) {
    const StrayKind kind = format->classify(format->context, record);
    if (kind != STRAY_NONE)
        note_occurrence(&task->findings.strays[kind], task->lines, text_trim(line_take(&record)));
    task->is_stray = false;
}

// Whether a comment gives a name and then one number, as "t=1", "step 20" and "time: 0.5 ps" do.
// A row that is commented out has more.
static bool names_a_number(Bytes comment) {
    const char *at = comment.data, *end = bytes_end(comment);
    while (at < end && (isalpha((uint8_t)*at) || *at == '_'))
        at++;
    if (at == comment.data)
        return false;
    while (at < end && (is_blank(*at) || *at == '=' || *at == ':'))
        at++;
    return leading_numbers(bytes_between(at, end), NULL, 0) == 1;
}

// Files for gnuplot separate their frames in these ways. One empty line only ends a row of a grid.
static void note_block_start(ParseTask *task, Cursor cursor) {
    const size_t mark = cursor_comment_mark(cursor);
    Bytes rest = bytes_between(cursor.at + mark, cursor.end);
    const Bytes line = text_trim(line_take(&rest));
    if (mark > 0 ? names_a_number(line)
                 : line.size == 0 && rest.size > 0 && text_trim(line_take(&rest)).size == 0)
        note_occurrence(&task->findings.block_starts, task->lines, line);
}

// Most rows show by their first character that they are not empty, a comment or the header. The
// cursor is copied only after that, since the copy stalls the processor for as long as a number
// takes.
SHARED_INLINE bool holds_no_row(ParseTask *task, const RowFormat *format, Cursor *cursor) {
    cursor_pass_padding(cursor);
    if (cursor->at == cursor->end)
        return true;
    const uint8_t first = (uint8_t)*cursor->at;
    if (__builtin_expect(may_repeat_header(format->header, cursor), false) &&
        repeats_header(task, format->header, bytes_between(cursor->at, cursor->end)))
        return true;
    if (__builtin_expect(first >= '-' && first != '/' && first != '`' &&
                             first != (uint8_t)cursor->separator,
                         true))
        return false;
    if (first == '"' && cursor->end - cursor->at > 1 && cursor->at[1] != '"')
        return false;
    return cursor_at_empty_line(*cursor) || (format->is_free_form && is_comment(format, *cursor));
}

// A quoted cell that may close in the next batch is left for that batch.
static bool check_quote_fault(ParseTask *task, QuoteFault fault) {
    if (fault == QUOTES_UNCLOSED && !task->is_final && task->end - task->stop <= LINE_LIMIT)
        return true;
    return error_set(&task->error,
                     "a cell opens with a double quote that is not closed%s; inside quotes, write "
                     "a quote twice",
                     task->end - task->stop > LINE_LIMIT ? " within the limit of 1 MiB" : "");
}

SHARED_INLINE bool add_row(ParseTask *task, const RowFormat *format, Cursor *cursor,
                           bool starts_run) {
    RowBuffer *buffer = task->buffer;
    if (buffer->rows == buffer->capacity &&
        !row_buffer_reserve(buffer, buffer->rows + 1, &task->error))
        return false;
    if (starts_run && !row_buffer_start_run(buffer, cursor->lines, &task->error))
        return false;
    if (!parse_row(task, format, cursor))
        return false;
    buffer->rows += cursor->fault == QUOTES_FINE;
    return true;
}

SHARED_INLINE bool parse_rows(ParseTask *task, const RowFormat *format, char separator) {
    Cursor cursor = {task->start, task->end, separator, format->is_free_form, false, 0, 0};
    for (uint64_t next_in_run = UINT64_MAX;;) {
        const char *start = task->stop = cursor.at;
        const uint64_t line = task->lines = cursor.lines;
        if (start >= task->limit)
            return true;
        bool ok = true;
        if (holds_no_row(task, format, &cursor)) {
            if (format->is_free_form)
                note_block_start(task, cursor);
            cursor = cursor_pass_line(cursor);
        } else {
            ok = add_row(task, format, &cursor, line != next_in_run);
            next_in_run = line + 1;
        }
        if (cursor.at - start > LINE_LIMIT + 1) // with its line feed
            return line_limit_error(&task->error);
        if (cursor.fault != QUOTES_FINE)
            return check_quote_fault(task, cursor.fault);
        if (!ok)
            return false;
        if (task->is_stray)
            note_stray_line(task, format, bytes_between(start, cursor.at));
    }
}

void parse_task_run(ParseTask *task, const RowFormat *format) {
    row_buffer_clear(task->buffer);
    findings_clear(&task->findings, format->schema->column_count);
    task->is_stray = false;
    // The two commonest separators get a loop of their own, in which they are constants.
    if (format->separator == ',')
        task->has_failed = !parse_rows(task, format, ',');
    else if (format->separator == SEPARATOR_BLANKS)
        task->has_failed = !parse_rows(task, format, SEPARATOR_BLANKS);
    else
        task->has_failed = !parse_rows(task, format, format->separator);
    if (format->derive && !task->has_failed)
        format->derive(format->context, task->buffer);
}
