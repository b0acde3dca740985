// The rows of data show which columns hold numbers. The header is then the likeliest of the
// records above them, which may also be titles, comments, units and rules.
#include "formats/read/table/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/read/table/sample.h"
#include "kernels/core/memory.h"

typedef struct {
    Sample sample;
    bool is_numeric[SERIES_MAX_COLUMNS];
    size_t numeric_count;
    size_t filled_width; // without the columns at the end that are empty in every row
    size_t first_data;   // the first record that is surely data, or record_count
    size_t header;       // record_count where there is none
} Survey;

// What a record holds in the columns of numbers.
typedef struct {
    size_t numbers, texts;
} Tally;

static bool is_usual_row(const Survey *survey, const Record *record) {
    return !record->is_comment && record->cell_count == survey->sample.width && record->numbers > 0;
}

static void find_numeric_columns(Survey *survey) {
    const Sample *sample = &survey->sample;
    for (size_t column = 0; column < MIN_OF(sample->width, SERIES_MAX_COLUMNS); column++) {
        Tally tally = {0};
        for (size_t i = 0; i < sample->record_count; i++) {
            if (!is_usual_row(survey, &sample->records[i]))
                continue;
            const ValueKind kind = sample_cell(sample, &sample->records[i], column).kind;
            tally.numbers += kind > VALUE_TEXT;
            tally.texts += kind == VALUE_TEXT;
            survey->filled_width = MAX_OF(survey->filled_width, sample->records[i].filled_count);
        }
        survey->is_numeric[column] = tally.numbers > 0 && tally.numbers >= tally.texts;
        survey->numeric_count += survey->is_numeric[column];
    }
}

static Tally tally_of(const Survey *survey, const Record *record) {
    Tally tally = {0};
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++) {
        const ValueKind kind = sample_cell(&survey->sample, record, column).kind;
        tally.numbers += survey->is_numeric[column] && kind > VALUE_TEXT;
        tally.texts += survey->is_numeric[column] && kind == VALUE_TEXT;
    }
    return tally;
}

static bool has_fraction(const Sample *sample, const Record *record) {
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++)
        if (sample_cell(sample, record, column).kind > VALUE_PLAIN)
            return true;
    return false;
}

// pandas heads the columns of a bare array 0, 1, 2..., after a blank if it writes its index.
static bool is_numbering(const Sample *sample, size_t index) {
    const Record *record = &sample->records[index];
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

static bool is_surely_data(const Survey *survey, size_t index) {
    const Record *record = &survey->sample.records[index];
    const Tally tally = tally_of(survey, record);
    return is_usual_row(survey, record) && tally.texts == 0 &&
           tally.numbers >= MIN_OF(survey->numeric_count, 2) &&
           !is_numbering(&survey->sample, index);
}

static bool looks_like_unit(Bytes text) {
    return strchr("([-=%", text.data[0]) || memchr(text.data, '/', text.size) ||
           word_is_among(text, "m cm mm km um nm \u00B5m \u03BCm \u00C5 pc kpc Mpc au ft in px "
                               "pixel pixels s ms sec g kg deg degree degrees \u00B0 rad mag mas "
                               "arcsec unit units meter meters metre metres");
}

static bool repeats_last(const Sample *sample, const Record *record, size_t column) {
    return column > 0 && words_match(sample_cell(sample, record, column).cell.text,
                                     sample_cell(sample, record, column - 1).cell.text);
}

static bool has_header_width(const Survey *survey, const Record *record) {
    const Sample *sample = &survey->sample;
    if (sample->separator == SEPARATOR_BLANKS || record->is_comment)
        return record->cell_count <= sample->width &&
               record->cell_count + 1 >= MAX_OF(survey->filled_width, MIN_OF(sample->width, 3));
    return record->cell_count + 1 >= survey->filled_width;
}

// How much a record looks like the header; 0 where it cannot be.
static size_t header_score(const Survey *survey, const Record *record) {
    if (!has_header_width(survey, record))
        return 0;
    size_t filled = 0, names = 0, axes = 0;
    for (size_t column = 0; column < MIN_OF(record->cell_count, SERIES_MAX_COLUMNS); column++) {
        const SampleCell cell = sample_cell(&survey->sample, record, column);
        const Bytes text = cell.cell.text;
        if (record->is_comment && text.size > 0 &&
            (bytes_end(text)[-1] == ':' || memchr(text.data, '=', text.size)))
            return 0; // "# Source: NASA"
        filled += text.size > 0;
        names += cell.kind == VALUE_TEXT && !looks_like_unit(text) &&
                 !repeats_last(&survey->sample, record, column);
        axes += word_is_among(text, "x y lon lat longitude latitude");
    }
    const Tally tally = tally_of(survey, record);
    if (filled < MIN_OF(survey->sample.width, 2) || (record->is_comment && record->numbers > 0))
        return 0;
    // "gene,1,2" above "a,0.5,0.7" is a row; "x,y,2020" above "1,2,3" is a header.
    if (survey->numeric_count > 0 && tally.texts == 0 && record->cell_count == survey->sample.width)
        return 0;
    if (record->numbers == filled || (tally.texts <= 1 && has_fraction(&survey->sample, record)))
        return 0;
    const size_t score = 1 + 2 * MIN_OF(names, survey->sample.width) + 4 * axes +
                         2 * (size_t)(record->cell_count == survey->sample.width);
    return record->is_comment || record->numbers > 0 ? score : 2 * score;
}

// A header may be spaced although its rows are not, and may put units after its names.
static bool split_header(Survey *survey, Record *record, Error *error) {
    if (record->cell_count == survey->sample.width ||
        (survey->sample.separator != SEPARATOR_BLANKS && record->cell_count > 1))
        return true;
    Record words = *record;
    if (!sample_split_words(&survey->sample, &words, error))
        return false;
    if (words.cell_count == survey->sample.width &&
        (record->is_comment || survey->sample.separator == '\t' ||
         survey->sample.separator == SEPARATOR_BLANKS))
        *record = words;
    return true;
}

static bool repeats_first_cell(const Survey *survey, size_t index) {
    const Sample *sample = &survey->sample;
    const Bytes text = sample_cell(sample, &sample->records[index], 0).cell.text;
    for (size_t i = survey->first_data; i < index; i++)
        if (words_match(text, sample_cell(sample, &sample->records[i], 0).cell.text))
            return true;
    return false;
}

// Whether the first column holds names or counts, as R's row names do. Sorting mixes the counts up,
// which is believed only where decimal commas or spaces in cells cannot explain the extra cell.
static bool starts_with_row_names(const Survey *survey) {
    const Sample *sample = &survey->sample;
    uint64_t least = 0;
    for (size_t i = survey->first_data; survey->is_numeric[0] && i < sample->record_count; i++) {
        if (!is_usual_row(survey, &sample->records[i]))
            continue;
        const Cell cell = sample_cell(sample, &sample->records[i], 0).cell;
        const bool may_be_sorted = cell.is_quoted || sample->separator == '\t';
        uint64_t count = 0;
        if (!word_to_count(cell.text, &count) ||
            (count < least && (!may_be_sorted || repeats_first_cell(survey, i))))
            return false;
        least = MAX_OF(least, count + 1);
    }
    return true;
}

// Of two equally likely headers, the first may be a title or the second a row of units. A title
// seldom splits into the right number of cells, unless at blanks or at one comma.
static bool may_follow_title(const Survey *survey, const Record *record) {
    const Sample *sample = &survey->sample;
    const Record *first = &sample->records[survey->header];
    return survey->first_data < sample->record_count && record->numbers == 0 &&
           (sample->separator == SEPARATOR_BLANKS || sample->width == 2 || first->is_comment ||
            first->line + 1 < record->line);
}

static bool find_header(Survey *survey, Error *error) {
    Sample *sample = &survey->sample;
    while (survey->first_data < sample->record_count && !is_surely_data(survey, survey->first_data))
        survey->first_data++;

    survey->header = sample->record_count > 0 && is_numbering(sample, 0) ? 0 : sample->record_count;
    size_t best = 0;
    for (size_t i = 0; i < survey->first_data; i++) {
        Record *record = &sample->records[i];
        if (!split_header(survey, record, error))
            return false;
        const bool is_short = record->cell_count < survey->filled_width;
        const size_t score = is_short && record->is_comment && !starts_with_row_names(survey)
                                 ? 0
                                 : header_score(survey, record);
        if (score > best || (score == best && score > 0 && may_follow_title(survey, record))) {
            best = score;
            survey->header = i;
        }
    }
    return true;
}

// Dashes and no numbers: a rule under the header, or units for columns that have none.
static bool is_rule(const Sample *sample, const Record *record) {
    for (size_t column = 0; record->numbers == 0 && column < record->cell_count; column++)
        if (bytes_start_with(sample_cell(sample, record, column).cell.text, "-"))
            return true;
    return false;
}

// Rows with gaps or faults may come before the first that is surely data.
static size_t find_first_row(const Survey *survey) {
    const Sample *sample = &survey->sample;
    if (survey->header == sample->record_count) {
        size_t first = survey->first_data;
        while (first > 0 && sample->records[first - 1].cell_count == sample->width &&
               !sample->records[first - 1].is_comment && sample->records[first - 1].numbers > 0 &&
               (tally_of(survey, &sample->records[first - 1]).texts == 0 ||
                has_fraction(sample, &sample->records[first - 1])))
            first--;
        return first;
    }
    size_t first = survey->header + 1;
    for (; first < survey->first_data; first++) {
        const Record *record = &sample->records[first];
        const Tally tally = tally_of(survey, record);
        const bool is_units = tally.numbers == 0 && (tally.texts > 0 || record->cell_count == 1);
        if (!record->is_comment && !is_units && !is_rule(sample, record))
            break;
    }
    return first;
}

static bool add_column(Layout *layout, Cell name, ColumnRole role, Error *error) {
    if (name.text.size > 2 && name.text.data[0] == '\'' && bytes_end(name.text)[-1] == '\'')
        name.text = (Bytes){name.text.data + 1, name.text.size - 2};
    char *buffer = memory_zeroed(name.text.size, 1, error);
    const bool ok = buffer && column_list_add(&layout->columns, cell_unescape(name, buffer),
                                              COLUMN_NUMBER, role, error);
    free(buffer);
    return ok;
}

static size_t count_columns(const Survey *survey) {
    const Sample *sample = &survey->sample;
    const bool has_header = survey->header < sample->record_count;
    return MAX_OF(survey->filled_width,
                  has_header ? sample->records[survey->header].filled_count : 0);
}

static bool name_columns(Layout *layout, const Survey *survey, const Record *header, Error *error) {
    const bool is_short = header && header->cell_count < survey->filled_width;
    if (is_short && !starts_with_row_names(survey))
        return error_set(error,
                         "the header has %zu names but the rows have %zu values: name every "
                         "column, and quote cells that hold the separator",
                         header->cell_count, survey->filled_width);
    for (size_t column = 0; column < count_columns(survey); column++) {
        Cell name = {bytes_of(""), false};
        if (header && column >= is_short)
            name = sample_cell(&survey->sample, header, column - is_short).cell;
        const bool is_index = header && column == 0 && name.text.size == 0;
        if (!add_column(layout, name, is_index ? ROLE_COUNTER : ROLE_NONE, error))
            return false;
    }
    return true;
}

// Words right above the rows may have been meant as their header.
static void warn_of_unused_header(const Survey *survey, const Record *above, const Lines *lines,
                                  const Reporter *reporter) {
    if (!above->is_comment && above->numbers == 0 && above->filled_count >= 2)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": not taken as the header, because it has %zu names and the "
                      "rows have %zu values; put names that hold spaces in double quotes",
                      source_name(lines->source), above->line + 1, above->filled_count,
                      survey->filled_width);
}

// A first row with one bad cell looks the same as a header whose other names are numbers.
static void warn_of_doubtful_header(const Survey *survey, const Record *header, const Lines *lines,
                                    const Reporter *reporter) {
    const Tally tally = tally_of(survey, header);
    if (tally.texts == 1 && tally.numbers > 0)
        report_notice(reporter, NOTICE_WARNING,
                      "%s:%" PRIu64 ": taken as the header, although some of its names are numbers",
                      source_name(lines->source), header->line + 1);
}

static bool settle_layout(Layout *layout, Survey *survey, const Lines *lines,
                          const Reporter *reporter, Error *error) {
    const Sample *sample = &survey->sample;
    find_numeric_columns(survey);
    if (!find_header(survey, error))
        return false;
    const size_t first = find_first_row(survey);
    const bool has_rows = first < sample->record_count;
    layout->separator = sample->separator;
    layout->has_header = survey->header < sample->record_count;
    if ((!layout->has_header && !has_rows) || count_columns(survey) == 0)
        return error_set(error, "%s: found no header and no rows of numbers; is it a table?",
                         source_name(lines->source));
    if (!layout->has_header && first > 0)
        warn_of_unused_header(survey, &sample->records[first - 1], lines, reporter);

    Cursor cursor = table_cursor(sample->text, sample->separator);
    const Record *last = &sample->records[has_rows ? first : sample->record_count - 1];
    cursor.at = last->start;
    cursor.lines = last->line;
    for (cursor.in_record = !has_rows && !last->is_comment; cursor.in_record;)
        cursor_take(&cursor);
    layout->data_offset = (size_t)(cursor.at - sample->text.data);
    layout->data_line = cursor.lines;

    const Record *header = layout->has_header ? &sample->records[survey->header] : NULL;
    if (header)
        warn_of_doubtful_header(survey, header, lines, reporter);
    return name_columns(layout, survey, header, error) ||
           lines_locate(lines, (header ? header : last)->line + 1, error);
}

bool layout_find(Layout *layout, const Lines *lines, Bytes head, const Reporter *reporter,
                 Error *error) {
    Survey survey = {0};
    const bool ok = sample_take(&survey.sample, head, error) &&
                    settle_layout(layout, &survey, lines, reporter, error);
    sample_free(&survey.sample);
    return ok;
}
