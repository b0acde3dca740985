// Types and decimal marks are chosen from the first rows, so that the rest can be parsed at full
// speed. Where later rows prove a choice wrong, it is changed and the table is read again.
#include "formats/read/table/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/foreign.h"
#include "formats/read/series_base.h"
#include "formats/read/table/cell_counts.h"
#include "formats/read/table/stray_lines.h"
#include "formats/read/text/rows.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

enum { FILE_SAMPLE_CELLS = 1 << 14 }; // a pipe gets no second reading, so all its head is counted

typedef struct {
    Series series;
    Lines lines;
    ReadOptions options;
    TableLayout layout;
    CellUse uses[SERIES_MAX_COLUMNS];      // for a column that is wanted
    bool loses_digits[SERIES_MAX_COLUMNS]; // in its first rows
    MarkChoice marks[SERIES_MAX_COLUMNS];
    bool was_warned_of[SERIES_MAX_COLUMNS];
    bool has_warned_of_rows;
    bool has_full_rows; // in its head, no row leaves out its last cells
} TextTable;

static const char *const mark_names[MARK_COUNT] = {"point", "comma"};

typedef struct {
    char text[64];
} ColumnName;

static ColumnName column_name(const TextTable *self, size_t column) {
    const Bytes name = bytes_of(self->layout.columns.items[column].name);
    ColumnName result;
    if (name.size > 0)
        (void)snprintf(result.text, sizeof result.text, "column \"%.*s\"", EXCERPT(name));
    else
        (void)snprintf(result.text, sizeof result.text, "column %zu", column + 1);
    return result;
}

static Table *parse_table(TextTable *self, const bool *wanted, Findings *findings, Error *error) {
    const Schema *schema = &self->series.schema;
    CellRule *rules = memory_zeroed(schema->column_count, sizeof *rules, error);
    if (!rules)
        return NULL;
    for (size_t i = 0; i < schema->column_count; i++)
        rules[i] = (CellRule){wanted[i] ? self->uses[i] : CELL_UNUSED, self->marks[i].mark, i};
    const RowFormat format = {
        .separator = self->layout.separator,
        .is_free_form = true,
        .starts_with_text = self->uses[0] == CELL_TEXT,
        .refuses_cut_row = self->has_full_rows,
        .header = bytes_of(self->layout.header_text ? self->layout.header_text : ""),
        .cells = rules,
        .cell_count = schema->column_count,
        .schema = schema,
        .parsed = wanted,
        .kept = wanted,
        .classify = classify_stray_line,
        .context = &(StrayContext){&self->layout, wanted}};
    findings_clear(findings, schema->column_count);
    Table *table = rows_read_all(&self->lines, &format, self->options, findings, error);
    free(rules);
    return table;
}

// Cells that repeat the column's name belong to the headers of tables that were joined.
static bool proves_to_be_text(const TextTable *self, const Table *table, size_t column,
                              const Occurrences *texts) {
    enum { STEP = 1024 };
    if (texts->count == 0 ||
        strcmp(texts->first_text, self->layout.columns.items[column].name) == 0)
        return false;
    uint64_t numbers = 0;
    bool has_fractions = false;
    for (uint64_t first = 0; first < table->rows; first += STEP) {
        double values[STEP];
        const size_t count = MIN_OF(table->rows - first, STEP);
        table->read(table, first, count, &column, 1, (double *[]){values});
        for (size_t i = 0; i < count; i++) {
            numbers += isnan(values[i]) ? 0 : 1;
            has_fractions |= !isnan(values[i]) && values[i] != floor(values[i]);
        }
    }
    return column_holds_text(texts->count, numbers, has_fractions);
}

// Changes the choices that the findings prove wrong, and returns the evidence for one of them.
static const Occurrences *revise_choices(TextTable *self, const Table *table,
                                         const Findings *findings, size_t *revised_column) {
    const Occurrences *evidence = NULL;
    for (size_t i = 0; i < self->layout.columns.count; i++) {
        const ColumnFindings *found = &findings->columns[i];
        if (proves_to_be_text(self, table, i, &found->texts)) {
            self->uses[i] = CELL_TEXT;
            evidence = &found->texts;
            *revised_column = i;
        } else if (found->lost_digits.count > 0 && source_can_seek(self->lines.source)) {
            self->uses[i] = CELL_DIGITS;
            evidence = &found->lost_digits;
        } else if (found->other_marks.count > 0 && self->marks[i].basis != MARK_SHOWN) {
            self->marks[i] = (MarkChoice){!self->marks[i].mark, MARK_SHOWN};
            evidence = &found->other_marks;
            *revised_column = i;
        } else if (found->groups.count > 0 && self->marks[i].basis == MARK_ASSUMED) {
            self->marks[i].basis = MARK_DOUBTFUL;
        }
    }
    return evidence;
}

static void warn_of_column(const TextTable *self, size_t column, const ColumnFindings *found) {
    const Reporter *reporter = self->options.reporter;
    const MarkChoice choice = self->marks[column];
    if (found->texts.count > 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64
                      ": \"%s\" in %s is not a number, and counts as missing (%" PRIu64
                      " such in all)",
                      self->series.name, found->texts.first_line, found->texts.first_text,
                      column_name(self, column).text, found->texts.count);
    if (found->other_marks.count > 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": \"%s\" is read with a decimal %s, though other numbers in "
                      "%s have a decimal %s",
                      self->series.name, found->other_marks.first_line,
                      found->other_marks.first_text, mark_names[!choice.mark],
                      column_name(self, column).text, mark_names[choice.mark]);
    if (found->lost_digits.count > 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": \"%s\" in %s is read as a number, and may share a category "
                      "with others; to keep its digits, give the table as a file",
                      self->series.name, found->lost_digits.first_line,
                      found->lost_digits.first_text, column_name(self, column).text);
    if (choice.basis == MARK_DOUBTFUL)
        report_notice(reporter, NOTICE_WARNING,
                      "%s: the numbers in %s do not show their decimal mark; 1,234 is read as %s, "
                      "and 1.234 as %s. Give --decimal . or --decimal , to be sure",
                      self->series.name, column_name(self, column).text,
                      choice.mark == MARK_COMMA ? "1.234" : "1234",
                      choice.mark == MARK_COMMA ? "1234" : "written");
}

// Each thing is said once, however often the table is read.
static void warn_of_findings(TextTable *self, const Table *table, const bool *wanted,
                             const Findings *findings) {
    if (findings->totals_line > 0 && !self->has_warned_of_rows)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": the last row is labelled as a total, and is left out",
                      self->series.name, findings->totals_line);
    if (findings->notes_line > 0 && !self->has_warned_of_rows)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": the text from here on is taken for notes, and is left out",
                      self->series.name, findings->notes_line);
    if (findings->repeated_headers.count > 0 && !self->has_warned_of_rows)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": the header comes again, and the %" PRIu64
                      " tables are drawn as one; "
                      "if they are frames, save each as a file of its own",
                      self->series.name, findings->repeated_headers.first_line,
                      findings->repeated_headers.count + 1);
    if (findings->repeated_headers.count == 0 && !self->has_warned_of_rows &&
        !self->options.format &&
        is_among_rows(&(StrayContext){&self->layout, wanted}, table, &findings->block_starts))
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": another block of rows starts here, and all are read as one "
                      "table; if they are frames, save each as a file of its own, and if not, give "
                      "--input-format table",
                      self->series.name, findings->block_starts.first_line);
    if (findings->short_rows.count > 0 && !self->has_warned_of_rows)
        report_notice(self->options.reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": fewer than %zu values, so %s as missing (%" PRIu64
                      " such rows in all)",
                      self->series.name, findings->short_rows.first_line,
                      self->layout.columns.count,
                      self->layout.separator == ' ' ? "the whole row counts" : "the last count",
                      findings->short_rows.count);
    self->has_warned_of_rows = true;
    for (size_t i = 0; i < self->layout.columns.count; i++) {
        if (wanted[i] && !self->was_warned_of[i] && self->uses[i] != CELL_TEXT)
            warn_of_column(self, i, &findings->columns[i]);
        self->was_warned_of[i] |= wanted[i];
    }
}

static Table *read_table(TextTable *self, const bool *wanted, Findings *findings, Error *error) {
    for (;;) { // a column is revised at most three times
        if (!source_seek(self->lines.source, self->layout.data_offset, error))
            return NULL;
        self->lines.consumed = self->layout.data_line;
        Table *table = parse_table(self, wanted, findings, error);
        size_t column = 0;
        const Occurrences *evidence = table ? revise_choices(self, table, findings, &column) : NULL;
        if (!evidence)
            return table;
        table->close(table);
        if (!source_can_seek(self->lines.source)) {
            error_format(error, false,
                         "\"%s\" shows that the rows so far misled about the numbers in %s, and a "
                         "pipe cannot be read again: give the table as a file%s",
                         evidence->first_text, column_name(self, column).text,
                         evidence == &findings->columns[column].other_marks
                             ? ", or its --decimal mark"
                             : "");
            lines_locate(&self->lines, evidence->first_line, error);
            return NULL;
        }
    }
}

static bool table_read(Series *series, uint64_t frame, const bool *wanted, Table **table,
                       Error *error) {
    TextTable *self = (TextTable *)series;
    *table = NULL;
    if (frame > 0)
        return true;
    Findings findings = {
        .columns = memory_zeroed(series->schema.column_count, sizeof(ColumnFindings), error)};
    *table = findings.columns ? read_table(self, wanted, &findings, error) : NULL;
    if (*table && !self->options.format &&
        !check_stray_lines(&(StrayContext){&self->layout, wanted}, &findings, *table, &self->lines,
                           error)) {
        (*table)->close(*table);
        *table = NULL;
    }
    if (*table)
        warn_of_findings(self, *table, wanted, &findings);
    free(findings.columns);
    return *table != NULL;
}

static void table_keep_digits(Series *series, size_t column) {
    TextTable *self = (TextTable *)series;
    if (self->uses[column] == CELL_NUMBER)
        self->uses[column] = self->loses_digits[column] ? CELL_DIGITS : CELL_CHECKED_NUMBER;
}

static void table_close(Series *series) {
    TextTable *self = (TextTable *)series;
    layout_free(&self->layout);
    source_close(self->lines.source);
    free(self);
}

static bool choose_types(TextTable *self, Bytes rows, Error *error) {
    const ColumnList *columns = &self->layout.columns;
    CellCounts *counts = memory_zeroed(columns->count, sizeof *counts, error);
    if (!counts)
        return false;
    cell_counts_gather(counts, columns->count, rows, self->layout.separator,
                       source_can_seek(self->lines.source) ? FILE_SAMPLE_CELLS : SIZE_MAX);
    choose_decimal_marks(counts, columns->count, self->layout.separator, self->marks);
    for (size_t i = 0; i < columns->count; i++) {
        if (self->options.decimal_mark)
            self->marks[i] = (MarkChoice){
                self->options.decimal_mark == ',' ? MARK_COMMA : MARK_POINT, MARK_SHOWN};
        const CellCounts *seen = &counts[i];
        const bool has_fractions = seen->sure[MARK_POINT] || seen->sure[MARK_COMMA] ||
                                   seen->ambiguous[self->marks[i].mark];
        // An empty column with no name is a spreadsheet's margin, and must not pass for numbers.
        const bool is_margin = seen->numbers == 0 && columns->items[i].name[0] == '\0';
        if (is_margin || column_holds_text(seen->texts, seen->numbers, has_fractions))
            columns->items[i].type = COLUMN_TEXT;
        if (columns->items[i].type == COLUMN_TEXT && seen->has_places)
            columns->items[i].role = ROLE_PLACE;
        self->uses[i] = columns->items[i].type == COLUMN_TEXT ? CELL_TEXT : CELL_NUMBER;
        self->loses_digits[i] = seen->loses_digits;
    }
    self->has_full_rows = counts[columns->count - 1].absent <= 1;
    free(counts);
    return true;
}

static bool read_schema(TextTable *self, Error *error) {
    TableLayout *layout = &self->layout;
    Bytes rows;
    if (!layout_find(layout, &self->lines, &self->options, &rows, error) ||
        !choose_types(self, rows, error))
        return false;
    self->series.schema = (Schema){.columns = layout->columns.items,
                                   .column_count = layout->columns.count,
                                   .has_header = layout->has_header};
    return true;
}

// A table has no signature: it is any text that is not known to be something else.
bool text_table_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    *matches = true;
    return refuse_foreign_text(source, error) && refuse_binary(source, options->separator, error);
}

Series *text_table_open(Source *source, ReadOptions options, Error *error) {
    static const Series methods = {
        .frames = 1, .read = table_read, .keep_digits = table_keep_digits, .close = table_close};
    TextTable *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->lines.source = source;
    self->options = options;
    if (read_schema(self, error))
        return &self->series;
    table_close(&self->series);
    return NULL;
}
