#include "tests/scenes/documents.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char notices[4 * ERROR_MESSAGE_SIZE];

static void collect(void *context, NoticeKind kind, const char *message) {
    (void)context, (void)kind;
    const size_t used = strlen(notices);
    (void)snprintf(notices + used, sizeof notices - used, "%s\n", message);
}

const char *notices_taken(void) {
    const char *taken = test_text("%s", notices);
    notices[0] = '\0';
    return taken;
}

static Document *try_document(const char *name, const Settings *overrides, Error *error) {
    static const Reporter REPORTER = {.notice = collect};
    const InputRequest request = {
        .name = name, .read.format = "json", .overrides = overrides, .read.reporter = &REPORTER};
    Input *input = input_open(&request, error);
    Document *document = NULL;
    const bool ok = input && input_next(input, &document, error);
    input_close(input);
    assert_true(ok == (document != NULL));
    return document;
}

Document *document_named(const char *name, uint32_t seed) {
    Error error;
    const Settings overrides = {.style.given[SETTING_SEED] = seed ? "" : NULL, .seed = seed};
    Document *document = try_document(name, &overrides, &error);
    if (!document)
        test_fail("%s", error.message);
    return document;
}

const char *scene_write(const char *text) {
    char *json = test_text("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return file_write_text("scene.json", json);
}

Document *document_of(const char *text) {
    return document_named(scene_write(text), 0);
}

const char *refusal_of(const char *name) {
    Error error;
    if (try_document(name, NULL, &error))
        test_fail("this was accepted: %.200s", file_read(name).data);
    assert_false(error.is_usage);
    return test_text("%s", error.message);
}

size_t column_index(const Series *series, const char *name) {
    for (size_t i = 0; i < series->schema.column_count; i++)
        if (strcmp(series->schema.columns[i].name, name) == 0)
            return i;
    test_fail("there is no column %s", name);
}

Table *table_at(Series *series, uint64_t frame) {
    Error error;
    bool wanted[SERIES_MAX_COLUMNS];
    memset(wanted, true, sizeof wanted);
    Table *table = NULL;
    if (!series->read(series, frame, wanted, &table, &error) || !table)
        test_fail("there is no such frame");
    return table;
}

Values column_at(const Document *document, size_t layer, uint64_t frame, const char *name) {
    assert_true(layer < document->layer_count);
    Series *series = document->layers[layer].series;
    const size_t column = column_index(series, name);
    Table *table = table_at(series, frame);
    const size_t count = (size_t)table->rows;
    double *values = test_keep(calloc(count + 1, sizeof *values));
    table->read(table, 0, count, &column, 1, &values);
    table->close(table);
    return (Values){values, count};
}

void check_values(Values actual, Values expected, double tolerance, const char *file, int line) {
    if (actual.count != expected.count)
        test_fail("%s:%d: %zu values, not %zu", file, line, actual.count, expected.count);
    for (size_t i = 0; i < actual.count; i++) {
        const double a = actual.values[i], b = expected.values[i];
        if (!(a == b || fabs(a - b) <= tolerance || (isnan(a) && isnan(b))))
            test_fail("%s:%d: value %zu is %.17g, not %.17g", file, line, i, a, b);
    }
}
