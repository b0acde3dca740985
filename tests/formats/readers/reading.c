#include "tests/formats/readers/reading.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

Source *source_of(Bytes bytes) {
    Error error;
    Source *source = source_from_memory("input", bytes, &error);
    if (!source)
        test_fail("%s", error.message);
    return source;
}

Bytes gzip_of(Bytes bytes) {
    enum { GZIP_WINDOW = 15 + 16 };
    z_stream stream = {.next_in = (Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, bytes.size);
    char *packed = test_keep(malloc(stream.avail_out));
    stream.next_out = (Bytef *)packed;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(deflateEnd(&stream), Z_OK);
    return (Bytes){packed, stream.total_out};
}

// Each step waits until the last was read, so that the reader sees every partial window.
static void feed_pipe(int descriptor, Bytes bytes, size_t step, bool stays_open) {
    struct pollfd reader_gone = {descriptor, 0, 0};
    while (bytes.size > 0) {
        const ssize_t count = write(descriptor, bytes.data, MIN_OF(bytes.size, step));
        if (count < 0)
            return;
        bytes = bytes_after(bytes, (size_t)count);
        const struct timespec moment = {0, 20000};
        for (int unread = 1; ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0;)
            if (ppoll(&reader_gone, 1, &moment, NULL) != 0)
                return;
    }
    if (stays_open)
        (void)poll(&reader_gone, 1, -1);
}

Source *source_of_pipe(Bytes bytes, size_t step, bool stays_open) {
    while (waitpid(-1, NULL, WNOHANG) > 0) // earlier feeders
        continue;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t feeder = fork();
    assert_true(feeder >= 0);
    if (feeder == 0) {
        (void)close(ends[0]);
        feed_pipe(ends[1], bytes, step, stays_open);
        _exit(0);
    }
    (void)close(ends[1]);
    Error error;
    Source *source = source_open(test_text("/dev/fd/%d", ends[0]), NULL, &error);
    (void)close(ends[0]);
    if (!source)
        test_fail("%s", error.message);
    return source;
}

static Series *try_to_open(Source *source, ReadOptions context, Error *error) {
    const Reader *reader = reader_choose(source, context, error);
    if (reader && !reader_is_for_scenes(reader))
        return reader_open(reader, source, context, error);
    if (reader)
        error_format(error, false, "taken for %s", reader->name);
    source_close(source);
    return NULL;
}

Series *series_of(Source *source, ReadOptions context) {
    Error error;
    Series *series = try_to_open(source, context, &error);
    if (!series)
        test_fail("%s", error.message);
    return series;
}

static bool try_read(Series *series, uint64_t frame, Table **table, Error *error) {
    bool all[SERIES_MAX_COLUMNS];
    memset(all, true, sizeof all);
    return series->read(series, frame, all, table, error);
}

Table *frame_of(Series *series, uint64_t frame) {
    Error error;
    Table *table = NULL;
    if (!try_read(series, frame, &table, &error))
        test_fail("%s", error.message);
    return table;
}

double cell_of(const Table *table, uint64_t row, size_t column) {
    double value = 0;
    table->read(table, row, 1, &column, 1, (double *[]){&value});
    return value;
}

static const char *describe_cell(const Schema *schema, const Table *table, uint64_t row,
                                 size_t column) {
    const double value = cell_of(table, row, column);
    const char *const *labels = table->labels(table, column, &(size_t){0});
    assert_true(labels || schema->columns[column].type == COLUMN_NUMBER);
    if (isnan(value))
        return "?";
    return labels ? labels[(size_t)value] : test_text("%.12g", value);
}

static const char *describe_series(Series *series, Error *error) {
    const Schema *schema = &series->schema;
    const char *rows = "", *headings = schema->format;
    uint64_t frame = 0;
    for (Table *table = NULL;; table->close(table)) {
        if (!try_read(series, frame++, &table, error))
            return NULL;
        if (!table)
            break;
        rows = test_text("%s |", rows);
        for (uint64_t row = 0; row < table->rows; row++)
            for (size_t i = 0; i < schema->column_count; i++)
                rows = test_text("%s%s %s", rows, row > 0 && i == 0 ? ";" : "",
                                 describe_cell(schema, table, row, i));
    }
    for (const Column *column = schema->columns; column < schema->columns + schema->column_count;
         column++)
        headings = test_text("%s %s%s", headings, column->name[0] ? column->name : "_",
                             column->type == COLUMN_TEXT ? "$" : "");
    return test_text("%s%s", headings, rows);
}

static void keep_notice(void *context, NoticeKind kind, const char *message) {
    (void)kind;
    Reading *reading = context;
    reading->said = test_text("%s%s\n", reading->said, message);
}

Reading reading_with(Source *source, ReadOptions options) {
    Reading reading = {NULL, ""};
    const Reporter reporter = {.notice = keep_notice, .context = &reading};
    options.reporter = &reporter;
    Error error;
    Series *series = try_to_open(source, options, &error);
    if (series) {
        reading.content = describe_series(series, &error);
        series->close(series);
    }
    if (!reading.content)
        keep_notice(&reading, NOTICE_WARNING, error.message);
    return reading;
}

Reading reading_of(Source *source) {
    return reading_with(source, (ReadOptions){0});
}

static bool reads_as(Source *source, ReadOptions options, const char *how, const char *content,
                     const char *said) {
    const Reading reading = reading_with(source, options);
    const bool has_content = content && reading.content ? strcmp(content, reading.content) == 0
                                                        : content == reading.content;
    if (has_content && (said ? strstr(reading.said, said) != NULL : reading.said[0] == '\0'))
        return true;
    print_error("%s\nexpected: %s\n  saying: %s\n     got: %s\n  saying: %s\n", how,
                content ? content : "a refusal", said ? said : "",
                reading.content ? reading.content : "a refusal", reading.said);
    return false;
}

static bool reads_always_as(Bytes input, ReadOptions options, const char *content,
                            const char *said) {
    const size_t mark = test_mark();
    const bool ok = reads_as(source_of(input), options, "from memory", content, said) &&
                    reads_as(source_of(gzip_of(input)), options, "from gzip", content, said) &&
                    reads_as(source_of_pipe(input, 3 + input.size / 16, false), options,
                             "from a pipe", content, said);
    test_release(mark);
    return ok;
}

void check_reading(Bytes input, const char *content, const char *said) {
    assert_true(reads_always_as(input, (ReadOptions){0}, content, said));
}

void check_reading_with(ReadOptions options, const char *input, const char *content,
                        const char *said) {
    assert_true(reads_always_as(bytes_of(input), options, content, said));
}

void check_readings(const ReadingCase *cases, size_t count) {
    size_t failures = 0;
    for (const ReadingCase *each = cases; each < cases + count; each++) {
        if (reads_always_as(bytes_of(each->input), (ReadOptions){0}, each->content, each->said))
            continue;
        print_error("   input: %s\n", each->input);
        failures++;
    }
    assert_int_equal(failures, 0);
}
