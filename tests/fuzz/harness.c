#include "tests/fuzz/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/io/utf8.h"
#include "formats/read/reader.h"

enum { MOST_FRAMES = 4, ROWS_AT_EACH_END = 64 };

void fuzz_fail(const char *promise, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

static void check_column(const Table *table, size_t column, ColumnType type, uint64_t first,
                         size_t count) {
    double values[ROWS_AT_EACH_END];
    table->read(table, first, count, &column, 1, (double *[]){values});
    size_t label_count = 0;
    const char *const *labels = table->labels(table, column, &label_count);
    fuzz_require(labels || type == COLUMN_NUMBER);
    for (size_t i = 0; labels && i < count; i++) {
        if (isnan(values[i]))
            continue;
        fuzz_require(values[i] >= 0 && values[i] < (double)label_count);
        fuzz_require(utf8_is_valid(bytes_of(labels[(size_t)values[i]])));
    }
}

static void check_table(const Table *table, const Schema *schema, const bool *wanted) {
    const size_t count = MIN_OF(table->rows, ROWS_AT_EACH_END);
    for (size_t i = 0; i < schema->column_count; i++) {
        if (!wanted[i])
            continue;
        check_column(table, i, schema->columns[i].type, 0, count);
        check_column(table, i, schema->columns[i].type, table->rows - count, count);
    }
    for (size_t row = 1; table->line_of_row && row < count; row++)
        fuzz_require(table->line_of_row(table, row) >= table->line_of_row(table, row - 1));
}

// Reads every `step`th column. Returns false where the input is refused.
static bool read_frames(Series *series, size_t step, size_t *frames) {
    bool wanted[SERIES_MAX_COLUMNS];
    for (size_t i = 0; i < series->schema.column_count; i++)
        wanted[i] = i % step == step - 1;
    for (*frames = 0; *frames < MOST_FRAMES; ++*frames) {
        Error error = {0};
        Table *table = NULL;
        if (!series->read(series, *frames, wanted, &table, &error)) {
            fuzz_require(error.message[0] != '\0');
            return false;
        }
        if (!table)
            break;
        check_table(table, &series->schema, wanted);
        table->close(table);
    }
    return true;
}

void fuzz_series(Series *series) {
    fuzz_require(series->schema.column_count <= SERIES_MAX_COLUMNS);
    if (series->keep_digits && series->schema.column_count > 2)
        series->keep_digits(series, 2);
    size_t frames = 0, frames_again = 0;
    const bool is_whole = read_frames(series, 1, &frames);
    const bool is_whole_again = read_frames(series, 2, &frames_again);
    fuzz_require(!is_whole || (is_whole_again && frames_again == frames));

    for (size_t frame = frames; series->seek && frame-- > 0;) {
        Error error;
        const bool ok = series->seek(series, frame, &error);
        fuzz_require(!is_whole || (ok && frame < series->frames));
    }
    fuzz_require(!is_whole || frames == MOST_FRAMES || series->frames == frames);
}

static void check_notice(void *context, NoticeKind kind, const char *message) {
    (void)context;
    (void)kind;
    fuzz_require(message[0] != '\0');
}

void fuzz_reader(const char *format, const uint8_t *data, size_t size) {
    static const Reporter reporter = {.notice = check_notice};
    const ReadOptions options = {.format = format, .reporter = &reporter};
    Error error = {0};
    Source *source = source_from_memory("input", (Bytes){(const char *)data, size}, &error);
    const Reader *reader = source ? reader_choose(source, options, &error) : NULL;
    if (!reader || reader_is_for_scenes(reader)) {
        source_close(source);
        return;
    }
    Series *series = reader_open(reader, source, options, &error);
    if (!series) {
        fuzz_require(strstr(error.message, "input"));
        return;
    }
    fuzz_series(series);
    series->close(series);
}
