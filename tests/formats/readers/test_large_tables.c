// Tables that span many pieces and batches, or reach a limit.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/text/lines.h"
#include "tests/formats/readers/reading.h"

static Bytes repeat_between(const char *head, const char *unit, size_t count, const char *tail) {
    const size_t size = strlen(head) + count * strlen(unit) + strlen(tail);
    char *text = test_keep(malloc(size + 1)), *end = stpcpy(text, head);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, unit);
    stpcpy(end, tail);
    return (Bytes){text, size};
}

// Quoted cells hold lines that look like rows, so most pieces start on a wrong guess.
enum { TRICKY_ROWS = 150000 };

static const char *const tricky_labels[] = {"plain", "1,2,a\n3,4,b\n5,6,c\n7,8,d\n9,0,e", "\n#\n"};
static const uint64_t tricky_lines[] = {1, 5, 3};

static Bytes tricky_table(void) {
    char *text = test_keep(malloc((size_t)TRICKY_ROWS * 64));
    char *end = stpcpy(text, "x,y,label\n");
    for (int row = 0; row < TRICKY_ROWS; row++)
        end += sprintf(end, "%d,%d.1,\"%s\"\n%s", row, -row, tricky_labels[row % 3],
                       row % 1000 == 0 ? "\n" : "");
    return bytes_between(text, end);
}

static void check_tricky_table(Source *source, unsigned threads) {
    Error error;
    Pool *pool = pool_create(threads, &error);
    Series *series = series_of(source, (ReadOptions){.pool = pool});
    Table *table = frame_of(series, 0);
    assert_int_equal(table->rows, TRICKY_ROWS);
    size_t count = 0;
    const char *const *labels = table->labels(table, 2, &count);
    assert_int_equal(count, 3);
    assert_string_equal(labels[1], tricky_labels[1]);
    for (uint64_t row = 0, line = 2; row < TRICKY_ROWS; row++) {
        assert_true(cell_of(table, row, 0) == (double)row);
        assert_true(fabs(cell_of(table, row, 1)) == ((double)row * 10 + 1) / 10);
        assert_true(cell_of(table, row, 2) == (double)(row % 3));
        assert_int_equal(table->line_of_row(table, row), line);
        line += tricky_lines[row % 3] + (row % 1000 == 0);
    }
    table->close(table);
    series->close(series);
    pool_destroy(pool);
}

static void quoted_line_breaks_survive_parallel_parsing(void **state) {
    (void)state;
    const Bytes text = tricky_table();
    assert_true(text.size > 4 << 20);
    check_tricky_table(source_of(text), 1);
    check_tricky_table(source_of(text), 5);
    check_tricky_table(source_of(gzip_of(text)), 2);
    check_tricky_table(source_of_pipe(text, 100003, false), 2);
}

static void late_evidence_changes_a_file_and_stops_a_pipe(void **state) {
    (void)state;
    enum { ROWS = 400000 };
    const Bytes commas = repeat_between("x;y\n", "100;200\n", ROWS, "1,234;0\n0,5;0\n");
    Series *series = series_of(source_of(commas), (ReadOptions){0});
    Table *table = frame_of(series, 0);
    assert_true(cell_of(table, ROWS, 0) == 1.234 && cell_of(table, ROWS + 1, 0) == 0.5);
    table->close(table);
    series->close(series);
    assert_contains(reading_of(source_of_pipe(commas, SIZE_MAX, false)).said,
                    ":400003: \"0,5\" shows that the rows so far misled");

    const Bytes labels = repeat_between("x,y,note\n", "1,2,\n", ROWS, "3,4,late\n");
    series = series_of(source_of(labels), (ReadOptions){0});
    table = frame_of(series, 0);
    size_t count = 0;
    assert_int_equal(series->schema.columns[2].type, COLUMN_NUMBER);
    assert_null(table->labels(table, 1, &count));
    assert_string_equal(table->labels(table, 2, &count)[(size_t)cell_of(table, ROWS, 2)], "late");
    table->close(table);
    series->close(series);
}

static void count_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    assert_string_equal(activity, "reading");
    assert_true(done > *(uint64_t *)context && done <= total);
    *(uint64_t *)context = done;
}

static void progress_is_reported_and_unwanted_cells_are_not_judged(void **state) {
    (void)state;
    uint64_t done = 0;
    const Reporter reporter = {.progress = count_progress, .context = &done};
    const Bytes text = repeat_between("x,y,z\n", "1.25,2.25,3.25\n", 600000, "1,2,oops\n");
    Series *series = series_of(source_of(text), (ReadOptions){.reporter = &reporter});
    Table *table = NULL;
    Error error;
    assert_true(series->read(series, 0, (bool[]){true, true, false}, &table, &error));
    assert_true(done > text.size / 2);
    assert_true(cell_of(table, 600000, 1) == 2 && isnan(cell_of(table, 0, 2)));
    table->close(table);
    series->close(series);
}

static void check_refusal(Bytes input, const char *said) {
    const Reading reading = reading_of(source_of(input));
    assert_null(reading.content);
    assert_contains(reading.said, said);
}

static void limits_are_named(void **state) {
    (void)state;
    Series *series = series_of(source_of(repeat_between("", "7,", 4095, "7\n")), (ReadOptions){0});
    assert_int_equal(series->schema.column_count, 4096);
    series->close(series);
    check_refusal(repeat_between("", "7,", 4096, "7\n"), "limit of 4,096 columns");
    check_refusal(repeat_between("", "a,", 5000, "a\n"), "limit of 4,096 columns");

    const char *too_long = "longer than the limit of 1 MiB";
    const char *rows = repeat_between("x,y,n\n", "1,2,a\n", 500000, "1,2,").data;
    series =
        series_of(source_of(repeat_between(rows, "a", LINE_LIMIT - 4, "\n")), (ReadOptions){0});
    Table *table = frame_of(series, 0);
    assert_int_equal(table->rows, 500001);
    table->close(table);
    series->close(series);
    check_refusal(repeat_between(rows, "a", LINE_LIMIT - 3, "\n"), too_long);
    check_refusal(repeat_between(rows, "a", 5 << 20, "\n"), ":500002: the line is longer");
    check_refusal(repeat_between("x,y\n1,", "2", LINE_LIMIT, "\n"), ":2: the line is longer");
    check_refusal(repeat_between("x,y,n\n1,2,\"", "a\n", 3 << 20, "\"\n"), "limit of 1 MiB");

    // The refusal does not wait for the end of the line.
    const Bytes endless = repeat_between("", "1", 2 * LINE_LIMIT, "");
    assert_contains(reading_of(source_of_pipe(endless, SIZE_MAX, true)).said, too_long);
}

static void short_rows_cannot_claim_unbounded_memory(void **state) {
    (void)state;
    const char *header = repeat_between("", "a,", 4000, "a\n").data;
    check_refusal(repeat_between(header, "1,2\n", 100000, ""), "row after row has far fewer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoted_line_breaks_survive_parallel_parsing),
        cmocka_unit_test(late_evidence_changes_a_file_and_stops_a_pipe),
        cmocka_unit_test(progress_is_reported_and_unwanted_cells_are_not_judged),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(short_rows_cannot_claim_unbounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
