#include "formats/read/table/stray_lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "formats/read/text/cursor.h"

enum { MOST_NAMES_COMPARED = 64 };

static bool is_column_name(const ColumnList *columns, Bytes text) {
    if (ispunct((uint8_t)text.data[0])) // such as the ">" that separates the segments of a line
        return false;
    for (size_t i = 0; i < MIN_OF(columns->count, MOST_NAMES_COMPARED); i++)
        if (word_is(text, columns->items[i].name))
            return true;
    return false;
}

// Whether the line names a column where a number belongs, and gives another name to a wanted one.
static bool is_other_header(const StrayContext *context, Cursor cursor) {
    const ColumnList *columns = &context->layout->columns;
    bool has_name = false, differs = false;
    cursor.in_record = context->layout->has_header && !context->layout->has_row_names;
    for (size_t i = 0; cursor.in_record && i < MIN_OF(columns->count, MOST_NAMES_COMPARED); i++) {
        const Bytes text = cursor_take(&cursor).text;
        has_name = has_name || (columns->items[i].type == COLUMN_NUMBER &&
                                value_of(text).kind == VALUE_TEXT && is_column_name(columns, text));
        differs |= context->wanted[i] && columns->items[i].name[0] &&
                   !word_is(text, columns->items[i].name);
    }
    return has_name && differs;
}

static bool is_like_title(const TableLayout *layout, uint32_t pattern) {
    for (size_t i = 0; i < COUNT_OF(layout->title_patterns); i++)
        if (layout->title_patterns[i] == pattern)
            return true;
    return false;
}

StrayKind classify_stray_line(const void *stray_context, Bytes line) {
    const StrayContext *context = stray_context;
    const TableLayout *layout = context->layout;
    const Cursor start = table_cursor(line, layout->separator);
    if (is_other_header(context, start))
        return STRAY_OTHER_HEADER;
    const LineShape shape = line_shape(start);
    Cursor cursor = start;
    cursor.in_record = true;
    const Bytes first = cursor_take(&cursor).text;
    const Bytes second = cursor.in_record ? cursor_take(&cursor).text : first;
    if (first.size == 0)
        return STRAY_NONE;
    const bool is_short = shape.cells < layout->columns.count;
    const bool starts_with_word = isalpha((uint8_t)first.data[0]);
    const bool is_no_row = is_short || shape.numbers == 0;
    if (is_no_row && isalnum((uint8_t)first.data[0]) && is_like_title(layout, shape.pattern))
        return STRAY_TITLE;
    if (is_short && shape.numbers >= 2)
        return STRAY_SHORT_ROW;
    if (starts_with_word && shape.numbers == 0 && shape.texts >= 2 && !words_match(first, second))
        return STRAY_NAMES;
    const bool replaces_number =
        layout->columns.items[0].type == COLUMN_NUMBER && value_of(first).kind == VALUE_TEXT;
    return starts_with_word && (is_no_row || replaces_number) ? STRAY_WORDS : STRAY_NONE;
}

// The row on that line, which has one.
static uint64_t row_on_line(const Table *table, uint64_t line) {
    uint64_t row = 0;
    for (uint64_t left = table->rows; left > 1; left -= left / 2)
        row += table->line_of_row(table, row + left / 2) <= line ? left / 2 : 0;
    return row;
}

bool is_among_rows(const StrayContext *context, const Table *table, const Occurrences *lines) {
    const ColumnList *columns = &context->layout->columns;
    double value = NAN;
    for (size_t column = 0; lines->count > 0 && column < columns->count; column++) {
        if (!context->wanted[column] || columns->items[column].type != COLUMN_NUMBER)
            continue;
        for (uint64_t row = row_on_line(table, lines->first_line) + 1;
             row < table->rows && isnan(value); row++)
            table->read(table, row, 1, &column, 1, (double *[]){&value});
    }
    return !isnan(value);
}

static bool follows_empty_line(const Table *table, uint64_t line) {
    const uint64_t row = row_on_line(table, line);
    return row > 0 && table->line_of_row(table, row - 1) + 1 < line;
}

// Finds and describes a line that shows a second table, frame or section; else STRAY_KIND_COUNT.
static StrayKind find_section(const StrayContext *context, const Findings *findings,
                              const Table *table, const char **description) {
    const TableLayout *layout = context->layout;
    const Occurrences *strays = findings->strays;
    const bool is_spaced = layout->separator == SEPARATOR_BLANKS;
    *description = "is another header, with other columns";
    if (is_among_rows(context, table, &strays[STRAY_OTHER_HEADER]))
        return STRAY_OTHER_HEADER;
    *description =
        "is like a line above the first row, so the file holds several frames or sections";
    if ((is_spaced || !layout->has_header || findings->repeated_headers.count > 0) &&
        is_among_rows(context, table, &strays[STRAY_TITLE]))
        return STRAY_TITLE;
    *description = "starts another table";
    if (is_among_rows(context, table, &strays[STRAY_NAMES]) &&
        follows_empty_line(table, strays[STRAY_NAMES].first_line))
        return STRAY_NAMES;
    *description = "is one of several lines of text among the rows, so the file holds several "
                   "frames or sections";
    if (!is_spaced || layout->has_header ||
        strays[STRAY_NAMES].count + strays[STRAY_WORDS].count < 2)
        return STRAY_KIND_COUNT;
    for (StrayKind kind = STRAY_NAMES; kind <= STRAY_WORDS; kind++)
        if (is_among_rows(context, table, &strays[kind]))
            return kind;
    return STRAY_KIND_COUNT;
}

// Between blanks, a row with too few values is lost whole. So are rows of numbers above a table
// without a header, though a few of those are usual: counts, and the corners of a box.
static bool check_lost_rows(const TableLayout *layout, const Findings *findings, const Table *table,
                            const Lines *lines, Error *error) {
    enum { USUAL_LINES_ABOVE = 4, ROWS_PER_LOSS = 50 };
    const Occurrences *short_rows = &findings->strays[STRAY_SHORT_ROW];
    const uint64_t among = layout->separator == SEPARATOR_BLANKS ? short_rows->count : 0;
    const uint64_t above =
        layout->has_header || layout->rows_above <= USUAL_LINES_ABOVE ? 0 : layout->rows_above;
    if (among + above <= 1 + table->rows / ROWS_PER_LOSS)
        return true;
    error_format(
        error, false,
        "%" PRIu64 " of %" PRIu64 " rows do not have the usual %zu values, so this is no "
        "plain table. If its columns have fixed widths, or it is another format, convert it "
        "to CSV; if something other than %s separates its cells, give --separator",
        among + above, table->rows + above, layout->columns.count,
        layout->separator == SEPARATOR_BLANKS ? "blanks"
                                              : (char[]){'"', layout->separator, '"', 0});
    return lines_locate(lines, above > 0 ? layout->first_row_above : short_rows->first_line, error);
}

bool check_stray_lines(const StrayContext *context, const Findings *findings, const Table *table,
                       const Lines *lines, Error *error) {
    const char *description = NULL;
    const StrayKind kind = find_section(context, findings, table, &description);
    if (kind != STRAY_KIND_COUNT) {
        const Occurrences *section = &findings->strays[kind];
        error_format(error, false,
                     "\"%s\" %s. Save each as a file of its own, or convert the file to CSV or XYZ",
                     section->first_text, description);
        lines_locate(lines, section->first_line, error);
    } else if (check_lost_rows(context->layout, findings, table, lines, error)) {
        return true;
    }
    error_append(error, " (--input-format table draws the rows that fit, as one picture)");
    return false;
}
