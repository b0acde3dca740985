// The rows of data show which columns hold numbers. The header is then the likeliest of the
// records above them, which may also be titles, comments, units and rules.
#include "formats/read/table/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/table/sample.h"
#include "kernels/core/memory.h"

enum { HEAD_SIZE = 2 * LINE_LIMIT + 2 }; // room for a header and a row

typedef struct {
    const ReadOptions *options;
    const Lines *lines;
    TableSample sample;
    bool is_numeric[SERIES_MAX_COLUMNS];
    size_t numeric_count;
    size_t filled_width; // without the columns at the end that are empty in every row
    size_t first_data;   // the first record that is surely data, or record_count
    size_t header;       // record_count where there is none
} HeaderSearch;

// What a record holds in the columns of numbers.
typedef struct {
    size_t numbers, texts;
} KindCounts;

static bool is_usual_row(const HeaderSearch *search, const SampleRecord *record) {
    return !record->is_comment && record->cell_count == search->sample.width && record->numbers > 0;
}

static void find_numeric_columns(HeaderSearch *search) {
    const TableSample *sample = &search->sample;
    for (size_t column = 0; column < MIN_OF(sample->width, SERIES_MAX_COLUMNS); column++) {
        KindCounts kinds = {0};
        for (size_t i = 0; i < sample->record_count; i++) {
            if (!is_usual_row(search, &sample->records[i]))
                continue;
            const ValueKind kind = sample_cell(sample, &sample->records[i], column).kind;
            kinds.numbers += kind > VALUE_TEXT;
            kinds.texts += kind == VALUE_TEXT;
            search->filled_width = MAX_OF(search->filled_width, sample->records[i].filled_count);
        }
        search->is_numeric[column] = kinds.numbers > 0 && kinds.numbers >= kinds.texts;
        search->numeric_count += search->is_numeric[column];
    }
}

static KindCounts count_kinds(const HeaderSearch *search, const SampleRecord *record) {
    KindCounts kinds = {0};
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++) {
        const ValueKind kind = sample_cell(&search->sample, record, column).kind;
        kinds.numbers += search->is_numeric[column] && kind > VALUE_TEXT;
        kinds.texts += search->is_numeric[column] && kind == VALUE_TEXT;
    }
    return kinds;
}

static bool has_fraction(const TableSample *sample, const SampleRecord *record) {
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++)
        if (sample_cell(sample, record, column).kind > VALUE_PLAIN)
            return true;
    return false;
}

// pandas heads the columns of a bare array 0, 1, 2..., after a blank if it writes its index.
static bool is_numbering(const TableSample *sample, size_t index) {
    const SampleRecord *record = &sample->records[index];
    const size_t skipped = sample_cell(sample, record, 0).cell.text.size == 0;
    for (size_t column = skipped; column < record->cell_count; column++) {
        uint64_t number = 0;
        if (!word_to_count(sample_cell(sample, record, column).cell.text, &number) ||
            number != column - skipped)
            return false;
    }
    return index == 0 && sample->record_count > 1 && record->cell_count >= 2 + skipped &&
           sample->separator != SEPARATOR_BLANKS && (skipped || has_fraction(sample, record + 1));
}

static bool is_surely_data(const HeaderSearch *search, size_t index) {
    const SampleRecord *record = &search->sample.records[index];
    const KindCounts kinds = count_kinds(search, record);
    return is_usual_row(search, record) && kinds.texts == 0 &&
           kinds.numbers >= MIN_OF(search->numeric_count, 2) &&
           !is_numbering(&search->sample, index);
}

static bool looks_like_unit(Bytes text) {
    return strchr("([-=%", text.data[0]) || memchr(text.data, '/', text.size) ||
           word_is_among(text, "m cm mm km um nm \u00B5m \u03BCm \u00C5 pc kpc Mpc au ft in px "
                               "pixel pixels s ms sec g kg deg degree degrees \u00B0 rad mag mas "
                               "arcsec unit units meter meters metre metres");
}

static bool repeats_last(const TableSample *sample, const SampleRecord *record, size_t column) {
    return column > 0 && words_match(sample_cell(sample, record, column).cell.text,
                                     sample_cell(sample, record, column - 1).cell.text);
}

static bool has_header_width(const HeaderSearch *search, const SampleRecord *record) {
    const TableSample *sample = &search->sample;
    if (sample->separator == SEPARATOR_BLANKS || record->is_comment)
        return record->cell_count <= sample->width &&
               record->cell_count + 1 >= MAX_OF(search->filled_width, MIN_OF(sample->width, 3));
    return record->cell_count + 1 >= search->filled_width;
}

// How much a record looks like the header; 0 where it cannot be.
static size_t header_score(const HeaderSearch *search, const SampleRecord *record) {
    if (!has_header_width(search, record))
        return 0;
    size_t filled = 0, names = 0, axes = 0;
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++) {
        const SampleCell cell = sample_cell(&search->sample, record, column);
        const Bytes text = cell.cell.text;
        if (record->is_comment && text.size > 0 &&
            (bytes_end(text)[-1] == ':' || memchr(text.data, '=', text.size)))
            return 0; // "# Source: NASA"
        filled += text.size > 0;
        names += cell.kind == VALUE_TEXT && !looks_like_unit(text) &&
                 !repeats_last(&search->sample, record, column);
        axes += word_is_among(text, "x y lon lat longitude latitude");
    }
    const KindCounts kinds = count_kinds(search, record);
    if (filled < MIN_OF(search->sample.width, 2) || (record->is_comment && record->numbers > 0))
        return 0;
    // "gene,1,2" above "a,0.5,0.7" is a row; "x,y,2020" above "1,2,3" is a header.
    if (search->numeric_count > 0 && kinds.texts == 0 && record->cell_count == search->sample.width)
        return 0;
    if (record->numbers == filled || (kinds.texts <= 1 && has_fraction(&search->sample, record)))
        return 0;
    const size_t score = 1 + 2 * MIN_OF(names, search->sample.width) + 4 * axes +
                         2 * (size_t)(record->cell_count == search->sample.width);
    return record->is_comment || record->numbers > 0 ? score : 2 * score;
}

// A header may be spaced although its rows are not, and may put units after its names.
static bool split_header(HeaderSearch *search, SampleRecord *record, Error *error) {
    if (record->cell_count == search->sample.width ||
        (search->sample.separator != SEPARATOR_BLANKS && record->cell_count > 1))
        return true;
    SampleRecord words = *record;
    if (!sample_split_words(&search->sample, &words, error))
        return false;
    if (words.cell_count == search->sample.width &&
        (record->is_comment || search->sample.separator == '\t' ||
         search->sample.separator == SEPARATOR_BLANKS))
        *record = words;
    return true;
}

static bool repeats_first_cell(const HeaderSearch *search, size_t index) {
    const TableSample *sample = &search->sample;
    const Bytes text = sample_cell(sample, &sample->records[index], 0).cell.text;
    for (size_t i = search->first_data; i < index; i++)
        if (words_match(text, sample_cell(sample, &sample->records[i], 0).cell.text))
            return true;
    return false;
}

// Whether the first column holds names or counts, as R's row names do. Sorting mixes the counts up,
// which is believed only where decimal commas or spaces in cells cannot explain the extra cell.
static bool starts_with_row_names(const HeaderSearch *search) {
    const TableSample *sample = &search->sample;
    uint64_t least = 0;
    for (size_t i = search->first_data; search->is_numeric[0] && i < sample->record_count; i++) {
        if (!is_usual_row(search, &sample->records[i]))
            continue;
        const Cell cell = sample_cell(sample, &sample->records[i], 0).cell;
        const bool may_be_sorted = cell.is_quoted || sample->separator == '\t';
        uint64_t count = 0;
        if (!word_to_count(cell.text, &count) ||
            (count < least && (!may_be_sorted || repeats_first_cell(search, i))))
            return false;
        least = MAX_OF(least, count + 1);
    }
    return true;
}

// Of two equally likely headers, the first may be a title or the second a row of units. A title
// seldom splits into the right number of cells, unless at blanks or at one comma.
static bool may_follow_title(const HeaderSearch *search, const SampleRecord *record) {
    const TableSample *sample = &search->sample;
    const SampleRecord *first = &sample->records[search->header];
    return search->first_data < sample->record_count && record->numbers == 0 &&
           (sample->separator == SEPARATOR_BLANKS || sample->width == 2 || first->is_comment ||
            first->line + 1 < record->line);
}

static bool find_header(HeaderSearch *search, Error *error) {
    TableSample *sample = &search->sample;
    while (search->first_data < sample->record_count && !is_surely_data(search, search->first_data))
        search->first_data++;

    search->header = sample->record_count > 0 && is_numbering(sample, 0) ? 0 : sample->record_count;
    size_t best = 0;
    for (size_t i = 0; i < search->first_data; i++) {
        SampleRecord *record = &sample->records[i];
        if (!split_header(search, record, error))
            return false;
        const bool is_short = record->cell_count < search->filled_width;
        const bool may_be_title =
            record->is_comment || (record->numbers > 0 && sample->separator == SEPARATOR_BLANKS);
        const size_t score = is_short && may_be_title && !starts_with_row_names(search)
                                 ? 0
                                 : header_score(search, record);
        if (score > best || (score == best && score > 0 && may_follow_title(search, record))) {
            best = score;
            search->header = i;
        }
    }
    return true;
}

// Dashes and no numbers: a rule under the header, or units for columns that have none.
static bool is_rule(const TableSample *sample, const SampleRecord *record) {
    for (size_t column = 0; record->numbers == 0 && column < record->cell_count; column++)
        if (bytes_start_with(sample_cell(sample, record, column).cell.text, "-"))
            return true;
    return false;
}

// Rows with gaps or faults may come before the first that is surely data.
static size_t find_first_row(const HeaderSearch *search) {
    const TableSample *sample = &search->sample;
    if (search->header == sample->record_count) {
        size_t first = search->first_data;
        while (first > 0 && sample->records[first - 1].cell_count == sample->width &&
               !sample->records[first - 1].is_comment && sample->records[first - 1].numbers > 0 &&
               (count_kinds(search, &sample->records[first - 1]).texts == 0 ||
                has_fraction(sample, &sample->records[first - 1])))
            first--;
        return first;
    }
    size_t first = search->header + 1;
    for (; first < search->first_data; first++) {
        const SampleRecord *record = &sample->records[first];
        const KindCounts kinds = count_kinds(search, record);
        const bool is_units = kinds.numbers == 0 && (kinds.texts > 0 || record->cell_count == 1);
        if (!record->is_comment && !is_units && !is_rule(sample, record))
            break;
    }
    return first;
}

static bool add_column(TableLayout *layout, Cell name, ColumnRole role, Error *error) {
    if (name.text.size > 2 && name.text.data[0] == '\'' && bytes_end(name.text)[-1] == '\'')
        name.text = (Bytes){name.text.data + 1, name.text.size - 2};
    char *buffer = memory_zeroed(name.text.size, 1, error);
    const bool ok = buffer && column_list_add(&layout->columns, cell_unescape(name, buffer),
                                              COLUMN_NUMBER, role, error);
    free(buffer);
    return ok;
}

static size_t count_columns(const HeaderSearch *search) {
    const TableSample *sample = &search->sample;
    const bool has_header = search->header < sample->record_count;
    return MAX_OF(search->filled_width,
                  has_header ? sample->records[search->header].filled_count : 0);
}

static bool name_columns(TableLayout *layout, const HeaderSearch *search,
                         const SampleRecord *header, Error *error) {
    const bool is_short = header && header->cell_count < search->filled_width;
    layout->has_row_names = is_short;
    if (is_short &&
        (header->cell_count + 1 < search->filled_width || !starts_with_row_names(search)))
        return error_set(
            error,
            "the header has %zu names but the rows have %zu values: name every "
            "column, and quote cells that hold the separator; or give --header or --separator",
            header->cell_count, search->filled_width);
    for (size_t column = 0; column < count_columns(search); column++) {
        Cell name = {bytes_of(""), false};
        if (header && column >= is_short)
            name = sample_cell(&search->sample, header, column - is_short).cell;
        const bool is_index = header && column == 0 && name.text.size == 0;
        if (!add_column(layout, name, is_index ? ROLE_COUNTER : ROLE_NONE, error))
            return false;
    }
    return true;
}

// Without a header, the rows start at the first line that has their width.
static size_t find_first_full_record(const TableSample *sample) {
    size_t first = 0;
    while (first < sample->record_count && (sample->records[first].is_comment ||
                                            sample->records[first].cell_count != sample->width))
        first++;
    return first;
}

static bool take_stated_header(HeaderSearch *search, Error *error) {
    TableSample *sample = &search->sample;
    if (sample->record_count == 0 || sample->records[0].line != sample->first_line)
        return error_set(error, "%s: line %" PRIu64 ", which should be the header, %s",
                         source_name(search->lines->source), search->options->header_line,
                         sample->text.size > 0 ? "is empty" : "is past the end");
    search->header = 0;
    search->first_data = 1;
    while (search->first_data < sample->record_count && !is_surely_data(search, search->first_data))
        search->first_data++;
    return split_header(search, &sample->records[0], error);
}

// Sets `header` in the search, and `first` to the record of the first row.
static bool divide_records(HeaderSearch *search, size_t *first, Error *error) {
    if (search->options->header_line == NO_HEADER) {
        search->header = search->sample.record_count;
        *first = find_first_full_record(&search->sample);
        return true;
    }
    if (!(search->sample.starts_at_header ? take_stated_header : find_header)(search, error))
        return false;
    *first = find_first_row(search);
    return true;
}

LineShape line_shape(Cursor cursor) {
    enum { PATTERN_CELLS = 30 };
    LineShape shape = {.pattern = 1};
    for (cursor.in_record = true; cursor.in_record; shape.cells++) {
        const Bytes text = cursor_take(&cursor).text;
        const ValueKind kind = value_of(text).kind;
        shape.numbers += kind > VALUE_TEXT;
        shape.texts += kind == VALUE_TEXT;
        if (text.size > 0 && shape.cells < PATTERN_CELLS)
            shape.pattern = shape.pattern << 1 | (kind > VALUE_TEXT);
    }
    return shape;
}

static Cursor cursor_at_record(const TableSample *sample, const SampleRecord *record) {
    Cursor cursor =
        table_cursor(bytes_between(record->start, bytes_end(sample->text)), sample->separator);
    cursor.lines = record->line;
    return cursor;
}

static void describe_lines_above(TableLayout *layout, const HeaderSearch *search, size_t first) {
    const TableSample *sample = &search->sample;
    for (size_t i = 0, titles = 0; i < first; i++) {
        const SampleRecord *record = &sample->records[i];
        // A header with a number in it may be a title, such as "Step 0".
        if (record->is_comment || (i == search->header && record->numbers == 0))
            continue;
        const LineShape shape = line_shape(cursor_at_record(sample, record));
        layout->title_patterns[titles++ % COUNT_OF(layout->title_patterns)] = shape.pattern;
        if (i != search->header && shape.numbers >= 2 && shape.numbers > shape.texts &&
            layout->rows_above++ == 0)
            layout->first_row_above = record->line + 1;
    }
}

static bool keep_header_text(TableLayout *layout, const HeaderSearch *search,
                             const SampleRecord *header, Error *error) {
    Cursor cursor = cursor_at_record(&search->sample, header);
    for (cursor.in_record = true; cursor.in_record;)
        cursor_take(&cursor);
    if (header->is_comment || cursor.lines > header->line + 1 ||
        count_kinds(search, header).texts == 0)
        return true;
    Bytes rest = bytes_between(header->start, cursor.at);
    const Bytes text = text_trim(line_take(&rest));
    layout->header_text = memory_text(text.data, text.size, error);
    return layout->header_text != NULL;
}

static void report_doubts_on_header(const HeaderSearch *search, const SampleRecord *header) {
    const Reporter *reporter = search->options->reporter;
    const char *name = source_name(search->lines->source);
    const KindCounts kinds = count_kinds(search, header);
    // A first row with one bad cell looks the same as a header whose other names are numbers.
    if (kinds.texts == 1 && kinds.numbers > 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64
                      ": taken as the header, although some of its names are numbers; "
                      "--header %" PRIu64 " or --header none settles it",
                      name, header->line + 1, header->line + 1);
    else if (header->numbers == header->cell_count)
        report_notice(reporter, NOTICE_NOTE,
                      "%s:%" PRIu64 ": the first row is taken for the column numbers that pandas "
                      "writes; if it is a point, give --header none",
                      name, header->line + 1);
}

static void report_doubts(const TableLayout *layout, const HeaderSearch *search, size_t first) {
    enum { FEWEST_ROWS_OF_A_TABLE = 3 };
    const ReadOptions *options = search->options;
    const char *name = source_name(search->lines->source);
    if (layout->columns.count == 1 && !options->separator)
        report_notice(options->reporter, NOTICE_NOTE,
                      "%s: found only one column; if it has more, give their --separator", name);
    if (layout->rows_above >= (layout->has_header ? FEWEST_ROWS_OF_A_TABLE : 1))
        report_notice(options->reporter, NOTICE_WARNING,
                      "%s:%" PRIu64
                      ": left out, as it is above the table that starts on line %" PRIu64
                      " (%" PRIu64 " such lines of numbers in all)%s",
                      name, layout->first_row_above, layout->data_line + 1, layout->rows_above,
                      layout->has_header ? "; --header LINE chooses the table" : "");
    if (options->header_line != 0)
        return;
    if (layout->has_header) {
        report_doubts_on_header(search, &search->sample.records[search->header]);
        return;
    }
    // Words right above the rows may have been meant as their header.
    const SampleRecord *above = &search->sample.records[first - (first > 0)];
    if (first > 0 && !above->is_comment && above->numbers == 0 && above->filled_count >= 2)
        report_notice(options->reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": not taken as the header, because it has %zu names and the "
                      "rows have %zu values; put names that hold spaces in double quotes, or give "
                      "--separator or --header none",
                      name, above->line + 1, above->filled_count, search->filled_width);
}

// Leaves `data_offset` counted from the start of the sample.
static bool describe_table(TableLayout *layout, HeaderSearch *search, Error *error) {
    const TableSample *sample = &search->sample;
    size_t first = 0;
    find_numeric_columns(search);
    if (!divide_records(search, &first, error))
        return false;
    const bool has_rows = first < sample->record_count;
    layout->separator = sample->separator;
    layout->has_header = search->header < sample->record_count;
    if ((!layout->has_header && !has_rows) || count_columns(search) == 0)
        return error_set(
            error,
            "%s: found no header and no rows of numbers; if it is a table, give its --separator",
            source_name(search->lines->source));

    const SampleRecord *last = &sample->records[has_rows ? first : sample->record_count - 1];
    Cursor cursor = cursor_at_record(sample, last);
    for (cursor.in_record = !has_rows && !last->is_comment; cursor.in_record;)
        cursor_take(&cursor);
    layout->data_offset = (size_t)(cursor.at - sample->text.data);
    layout->data_line = cursor.lines;
    describe_lines_above(layout, search, first);

    const SampleRecord *header = layout->has_header ? &sample->records[search->header] : NULL;
    if (!name_columns(layout, search, header, error) ||
        (header && !keep_header_text(layout, search, header, error)))
        return lines_locate(search->lines, (header ? header : last)->line + 1, error);
    report_doubts(layout, search, first);
    return true;
}

static bool pass_lines_above(Lines *lines, uint64_t header_line, Error *error) {
    Line line = {.exists = header_line != NO_HEADER};
    while (line.exists && lines->consumed + 1 < header_line)
        if (!lines_take(lines, &line, error))
            return false;
    return true;
}

bool layout_find(TableLayout *layout, Lines *lines, const ReadOptions *options, Bytes *rows,
                 Error *error) {
    LineSpan span;
    if (!pass_lines_above(lines, options->header_line, error) ||
        !lines_measure(lines, UINT64_MAX, HEAD_SIZE, &span, error))
        return false;
    const Bytes head = {source_window(lines->source).data, span.size};
    HeaderSearch search = {.options = options, .lines = lines};
    const bool ok = sample_take(&search.sample, head, lines->consumed, options, error) &&
                    describe_table(layout, &search, error);
    sample_free(&search.sample);
    if (!ok)
        return false;
    *rows = bytes_after(head, layout->data_offset);
    lines_consume(lines, layout->data_offset, layout->data_line - lines->consumed);
    layout->data_offset = source_position(lines->source);
    return true;
}

void layout_free(TableLayout *layout) {
    column_list_free(&layout->columns);
    free(layout->header_text);
}
