#include "formats/read/table/sample.h"

#include <stdlib.h>

#include "formats/read/series.h"
#include "kernels/core/memory.h"

// More rows than any usual preamble has, and few enough to split with five separators quickly.
enum { MOST_ROWS = 256, FEWEST_ROWS = 16, MOST_CELLS = 1 << 14, MOST_COMMENTS = 8 };

// How well a separator explains a sample.
typedef struct {
    size_t rows;         // of the usual width
    size_t number_rows;  // those among them with two numbers or more
    size_t number_bytes; // in these
} SeparatorFit;

SampleCell sample_cell(const TableSample *sample, const SampleRecord *record, size_t column) {
    if (column >= MIN_OF(record->cell_count, SERIES_MAX_COLUMNS))
        return (SampleCell){{bytes_of(""), false}, VALUE_MISSING};
    return sample->cells[record->first_cell + column];
}

static bool add_cell(TableSample *sample, SampleRecord *record, Cell cell, Error *error) {
    record->cell_count++;
    if (cell.text.size > 0)
        record->filled_count = record->cell_count;
    if (record->cell_count > SERIES_MAX_COLUMNS) {
        record->numbers += cell.text.size > 0 && is_digit(bytes_end(cell.text)[-1]);
        return true;
    }
    if (!memory_reserve((void *)&sample->cells, &sample->cell_capacity, sample->cell_count + 1,
                        sizeof(SampleCell), error))
        return false;
    const Value value = value_of(cell.text);
    record->numbers += value_is_number(value);
    sample->cells[sample->cell_count++] = (SampleCell){cell, value.kind};
    return true;
}

// Whether a word of a header is the unit of the name before it, as in "x (m)".
static bool is_unit_of_last(const SampleRecord *record, Cell cell) {
    return record->cell_count > 0 && record->cell_count <= SERIES_MAX_COLUMNS && !cell.is_quoted &&
           (bytes_start_with(cell.text, "(") || bytes_start_with(cell.text, "["));
}

static bool split_record(TableSample *sample, SampleRecord *record, Cursor *cursor,
                         bool joins_units, Error *error) {
    record->first_cell = sample->cell_count;
    record->cell_count = record->filled_count = record->numbers = 0;
    Cursor inside = *cursor;
    if (record->is_comment) { // its quotes reach no further than its line
        inside.end = cursor_pass_line(inside).at;
        inside.at += cursor_comment_mark(inside);
    }
    for (inside.in_record = true; inside.in_record;) {
        const Cell cell = cursor_take(&inside);
        Cell *last = joins_units && is_unit_of_last(record, cell)
                         ? &sample->cells[sample->cell_count - 1].cell
                         : NULL;
        if (last && !last->is_quoted && last->text.data[0] != cell.text.data[0])
            last->text = bytes_between(last->text.data, bytes_end(cell.text));
        else if (!add_cell(sample, record, cell, error))
            return false;
    }
    *cursor = record->is_comment ? cursor_pass_line(*cursor) : inside;
    return true;
}

bool sample_split_words(TableSample *sample, SampleRecord *record, Error *error) {
    Cursor cursor =
        table_cursor(bytes_between(record->start, bytes_end(sample->text)), SEPARATOR_BLANKS);
    return split_record(sample, record, &cursor, true, error);
}

// Of a long run of comments, only the last few could be a header.
static bool starts_long_comment(Cursor cursor) {
    for (int i = 0; i <= MOST_COMMENTS; i++, cursor = cursor_pass_line(cursor))
        if (cursor_comment_mark(cursor) == 0)
            return false;
    return true;
}

static bool split_records(TableSample *sample, Error *error) {
    Cursor cursor = table_cursor(sample->text, sample->separator);
    cursor.lines = sample->first_line;
    for (size_t rows = 0; cursor.at < cursor.end && rows < MOST_ROWS &&
                          (rows < FEWEST_ROWS || sample->cell_count < MOST_CELLS);) {
        SampleRecord record = {.start = cursor.at,
                               .line = cursor.lines,
                               .is_comment = cursor_comment_mark(cursor) > 0};
        const bool is_header = sample->starts_at_header && record.line == sample->first_line;
        if (cursor_at_empty_line(cursor) || (!is_header && starts_long_comment(cursor)) ||
            (record.is_comment && sample->record_count >= MOST_ROWS)) {
            cursor = cursor_pass_line(cursor);
            continue;
        }
        if (!split_record(sample, &record, &cursor, false, error) ||
            !memory_reserve((void *)&sample->records, &sample->record_capacity,
                            sample->record_count + 1, sizeof record, error))
            return false;
        sample->records[sample->record_count++] = record;
        rows += !record.is_comment;
    }
    return true;
}

// The commonest number of cells, at least two, among rows with so many numbers; 0 if none.
static size_t usual_width(const TableSample *sample, size_t least_numbers) {
    size_t best = 0, best_votes = 0;
    const SampleRecord *end = sample->records + sample->record_count;
    for (const SampleRecord *record = sample->records; record < end; record++) {
        if (record->cell_count == best || record->cell_count < 2)
            continue;
        size_t votes = 0;
        for (const SampleRecord *other = sample->records; other < end; other++)
            votes += !other->is_comment && other->numbers >= least_numbers &&
                     other->cell_count == record->cell_count;
        if (votes > 0 && votes >= best_votes) { // of equals, the later lies past any preamble
            best = record->cell_count;
            best_votes = votes;
        }
    }
    return best;
}

// Whether a cell counts for the separator. Any number does, except that "1 100,5" is 1 and 100.5
// rather than 1100 and 5.
static bool shows_separator(const TableSample *sample, SampleCell cell) {
    return cell.kind > VALUE_TEXT &&
           (sample->separator != ',' || !memchr(cell.cell.text.data, ' ', cell.cell.text.size));
}

// numpy.savetxt() leaves only its commented header for an empty array.
static bool is_lone_comment(const TableSample *sample) {
    return sample->record_count == 1 && sample->records[0].is_comment;
}

static SeparatorFit measure_fit(TableSample *sample) {
    if (is_lone_comment(sample)) {
        sample->width = sample->records[0].cell_count;
        return (SeparatorFit){.rows = sample->width >= 2};
    }
    for (size_t least = 3; least > 0 && sample->record_count > 0 && sample->width == 0; least--)
        sample->width = usual_width(sample, least - 1);
    SeparatorFit fit = {0};
    for (size_t i = 0; i < sample->record_count; i++) {
        const SampleRecord *record = &sample->records[i];
        if (record->is_comment || record->cell_count != sample->width)
            continue;
        fit.rows++;
        fit.number_rows += record->numbers >= 2;
        for (size_t j = 0; record->numbers >= 2 && j < record->cell_count; j++) {
            const SampleCell cell = sample_cell(sample, record, j);
            fit.number_bytes += shows_separator(sample, cell) ? cell.cell.text.size : 0;
        }
    }
    sample->width = MAX_OF(sample->width, 1);
    return fit;
}

// The wrong separator leaves fewer numbers, as a comma does in 1,5;2,5. But blanks also find
// numbers inside text, so they must fit much better to be chosen.
static bool fits_better(char separator, SeparatorFit fit, char best_separator, SeparatorFit best) {
    if (best.number_rows == 0)
        return fit.number_rows > 0 || (best.rows == 0 && fit.rows > 0) ||
               (separator != SEPARATOR_BLANKS && fit.rows > best.rows);
    if (separator != SEPARATOR_BLANKS)
        return fit.number_bytes > best.number_bytes;
    if (fit.number_rows != best.number_rows)
        return fit.number_rows > best.number_rows && fit.number_bytes >= best.number_bytes;
    return best_separator != '\t' && 2 * fit.number_bytes > 3 * best.number_bytes;
}

bool sample_take(TableSample *sample, Bytes text, uint64_t first_line, const ReadOptions *options,
                 Error *error) {
    static const char separators[] = {',', '\t', ';', '|', SEPARATOR_BLANKS};
    *sample = (TableSample){0};
    SeparatorFit best = {0};
    for (size_t i = 0; i < (options->separator ? 1 : COUNT_OF(separators)); i++) {
        TableSample trial = {
            .text = text,
            .first_line = first_line,
            .starts_at_header = options->header_line != 0 && options->header_line != NO_HEADER,
            .separator = (char)(options->separator ? options->separator : separators[i])};
        const bool ok = split_records(&trial, error);
        const SeparatorFit fit = measure_fit(&trial);
        const bool wins = i == 0 || fits_better(trial.separator, fit, sample->separator, best);
        sample_free(wins ? sample : &trial);
        if (wins) {
            *sample = trial;
            best = fit;
        }
        if (!ok)
            return false;
    }
    return true;
}

void sample_free(TableSample *sample) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): each trial of sample_take() is freed once
    free(sample->records);
    free(sample->cells);
    *sample = (TableSample){0};
}
