#include "formats/read/table/cell_counts.h"

#include "formats/read/text/cursor.h"

enum { TEXTS_EXAMINED = 8 };

static void add_cell(CellCounts *counts, Bytes text) {
    const Value value = value_of(text);
    counts->loses_digits |= number_loses_digits(text);
    counts->numbers += value_is_number(value);
    counts->texts += value.kind == VALUE_TEXT;
    if (value.kind == VALUE_TEXT && counts->texts <= TEXTS_EXAMINED)
        counts->has_places |= text_is_place(text);
    counts->sure[value.mark] += value.kind == VALUE_SURE;
    counts->ambiguous[value.mark] += value.kind == VALUE_AMBIGUOUS;
}

// A footer, or the header again, says nothing about the columns.
static bool is_typical_row(Cursor cursor, size_t column_count) {
    bool has_number = false;
    size_t cells = 0;
    for (cursor.in_record = true; cursor.in_record; cells++) {
        const Cell cell = cursor_take(&cursor);
        has_number = has_number || value_is_number(value_of(cell.text));
    }
    return has_number && (cursor.separator != SEPARATOR_BLANKS || cells == column_count);
}

static size_t gather(CellCounts *columns, size_t column_count, Cursor cursor, size_t most_cells,
                     bool takes_all) {
    size_t rows = 0;
    for (size_t seen = 0; cursor.at < cursor.end && seen < most_cells;) {
        if (cursor_at_empty_line(cursor) || cursor_comment_mark(cursor) > 0) {
            cursor = cursor_pass_line(cursor);
            continue;
        }
        const bool is_counted = takes_all || is_typical_row(cursor, column_count);
        rows += is_counted;
        cursor.in_record = true;
        size_t column = 0;
        for (; cursor.in_record; column++, seen++) {
            const Cell cell = cursor_take(&cursor);
            if (is_counted && column < column_count)
                add_cell(&columns[column], cell.text);
        }
        columns[column_count - 1].absent += is_counted && column < column_count;
    }
    return rows;
}

void cell_counts_gather(CellCounts *columns, size_t column_count, Bytes rows, char separator,
                        size_t most_cells) {
    const Cursor cursor = table_cursor(rows, separator);
    if (gather(columns, column_count, cursor, most_cells, false) == 0)
        gather(columns, column_count, cursor, most_cells, true);
}

static MarkChoice choose_mark(const CellCounts *counts, MarkChoice otherwise) {
    const uint64_t *sure = counts->sure;
    if (sure[MARK_POINT] + sure[MARK_COMMA] == 0)
        return otherwise;
    return (MarkChoice){sure[MARK_COMMA] > sure[MARK_POINT] ? MARK_COMMA : MARK_POINT, MARK_SHOWN};
}

void choose_decimal_marks(const CellCounts *columns, size_t column_count, char separator,
                          MarkChoice *choices) {
    CellCounts all = {0};
    for (size_t i = 0; i < column_count; i++) {
        for (int mark = 0; mark < MARK_COUNT && columns[i].numbers >= columns[i].texts; mark++) {
            all.sure[mark] += columns[i].sure[mark];
            all.ambiguous[mark] += columns[i].ambiguous[mark];
        }
    }
    // Spreadsheets separate with semicolons where the comma is the decimal mark.
    const bool leans_to_comma =
        separator == ';' && all.ambiguous[MARK_COMMA] > all.ambiguous[MARK_POINT];
    const MarkChoice usual =
        choose_mark(&all, (MarkChoice){leans_to_comma ? MARK_COMMA : MARK_POINT, MARK_ASSUMED});
    for (size_t i = 0; i < column_count; i++) {
        MarkChoice guess = {usual.mark, usual.basis == MARK_SHOWN ? MARK_BORROWED : MARK_ASSUMED};
        const bool reads_points_as_groups =
            usual.mark == MARK_COMMA && columns[i].ambiguous[MARK_POINT] > 0;
        if (reads_points_as_groups ||
            (usual.basis == MARK_ASSUMED && columns[i].ambiguous[MARK_COMMA] > 0))
            guess.basis = MARK_DOUBTFUL;
        choices[i] = choose_mark(&columns[i], guess);
    }
}
