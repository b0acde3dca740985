#include "tests/support/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/formats/readers/reading.h"

const char *oracle_python(void) {
    const char *python = getenv("CIRCLER_PYTHON");
    if (!python)
        python = repository_path("build/oracles/bin/python");
    if (access(python, X_OK) != 0)
        test_skip_unless_required("CIRCLER_REQUIRE_TOOLS",
                                  "the formats' own libraries are not installed: `make oracles`");
    return python;
}

Run run_oracle(const char *command) {
    return assert_succeeds(
        run_shell("'%s' -B '%s'/%s", oracle_python(), repository_path("tests/oracles"), command));
}

typedef struct {
    const char *next, *path;
    double tolerance;
} Expectation;

static const char *take_word(Expectation *expected) {
    const char *word = expected->next;
    expected->next += strlen(word) + 1;
    return word;
}

static double take_number(Expectation *expected) {
    const char *word = take_word(expected);
    return word[0] == '?' ? NAN : strtod(word, NULL);
}

static bool is_close(double found, double wanted, double tolerance) {
    return found == wanted || (isnan(found) && isnan(wanted)) ||
           fabs(found - wanted) <= tolerance * fabs(wanted);
}

static void compare_number(Expectation *expected, const char *what, bool is_present, double found) {
    const double wanted = take_number(expected);
    if (!is_close(is_present ? found : NAN, wanted, expected->tolerance))
        test_fail("%s: %s is %.17g, not %.17g", expected->path, what, is_present ? found : NAN,
                  wanted);
}

static void compare_column(Expectation *expected, const Table *table, size_t column,
                           const char *name) {
    assert_string_equal(test_text("%s: %s", expected->path, name),
                        test_text("%s: %s", expected->path, take_word(expected)));
    compare_number(expected, "the number of rows", true, (double)table->rows);
    size_t label_count = 0, labels_seen = 0;
    const char *const *labels = table->labels(table, column, &label_count);
    for (uint64_t row = 0; row < table->rows; row++) {
        const double cell = cell_of(table, row, column);
        const char *word = expected->next,
                   *label = labels && !isnan(cell) ? labels[(size_t)cell] : NULL;
        const double number = take_number(expected);
        if (label ? word[0] != '$' || strcmp(label, word + 1) != 0
                  : word[0] == '$' || !is_close(cell, number, expected->tolerance))
            test_fail("%s: row %zu of %s is %s (%a), not %s", expected->path, (size_t)row, name,
                      label ? label : "a number", cell, word);
        assert_false(label && cell > (double)labels_seen); // in order of first appearance
        labels_seen += label && cell == (double)labels_seen;
    }
    assert_int_equal(labels_seen, label_count);
}

static void compare_frame(Expectation *expected, const Schema *schema, const Table *table) {
    compare_number(expected, "the step", table->has_step, (double)table->step);
    compare_number(expected, "the time", table->has_time, table->time);
    for (size_t axis = 0; axis < 3; axis++)
        compare_number(expected, "the box", table->has_box, table->box_high[axis]);
    compare_number(expected, "the number of columns", true, (double)schema->column_count);
    for (size_t i = 0; i < schema->column_count; i++)
        compare_column(expected, table, i, schema->columns[i].name);
}

size_t assert_reads_as_expected(Run oracle) {
    Error error;
    size_t files = 0;
    for (Expectation expected = {.next = oracle.out}; expected.next < oracle.out + oracle.out_size;
         files++) {
        expected.path = take_word(&expected);
        ReadOptions options = {.pool = pool_create(1 + (unsigned)files % 3, &error)};
        const char *dataset = take_word(&expected);
        options.dataset = dataset[0] ? dataset : NULL;
        expected.tolerance = take_number(&expected);
        const uint64_t frames = (uint64_t)take_number(&expected);
        Source *source = source_open(expected.path, NULL, &error);
        if (!source)
            test_fail("%s", error.message);
        Series *series = series_of(source, options);
        for (uint64_t frame = 0; frame < frames; frame++) {
            Table *table = frame_of(series, frame);
            assert_non_null(table);
            compare_frame(&expected, &series->schema, table);
            table->close(table);
        }
        assert_null(frame_of(series, frames));
        series->close(series);
        pool_destroy(options.pool);
    }
    return files;
}
