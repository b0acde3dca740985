// Public data sets, against the counts and bounds that their list gives.
#include <math.h>

#include "tests/formats/readers/reading.h"
#include "tests/support/shared.h"

enum { FILE_NAME = 0, POINTS = 6, FRAMES, X_MIN, X_MAX, Y_MIN, Y_MAX };

// Where a format does not say which columns are x and y.
static const struct {
    const char *file;
    size_t x, y;
} chosen_columns[] = {
    {"umap_10x_projection.csv", 1, 2}, {"meteorites.csv", 8, 7},
    {"hipparcos_vizier.tsv", 3, 1},    {"arxiv_ml_umap_f32.npy", 0, 1},
    {"nbody_galaxy10k.txt", 0, 1},     {"packomania_csq1003.txt", 1, 2},
};

static size_t column_for(const char *file, const Schema *schema, ColumnRole role) {
    for (size_t i = 0; i < COUNT_OF(chosen_columns); i++)
        if (strcmp(file, chosen_columns[i].file) == 0)
            return role == ROLE_X ? chosen_columns[i].x : chosen_columns[i].y;
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].role == role)
            return i;
    test_fail("%s has no coordinates", file);
}

static void refuse_notice(void *context, NoticeKind kind, const char *message) {
    (void)context;
    (void)kind;
    test_fail("unexpected warning: %s", message);
}

static void check_file(const char *file, Source *source, const Table *list, uint64_t entry) {
    const Reporter reporter = {.notice = refuse_notice};
    Series *series = series_of(source, (ReadOptions){.reporter = &reporter});
    const size_t x_column = column_for(file, &series->schema, ROLE_X);
    const size_t y_column = column_for(file, &series->schema, ROLE_Y);
    double found[] = {[X_MIN] = INFINITY, -INFINITY, INFINITY, -INFINITY};
    uint64_t frame = 0;
    for (Table *table = NULL; (table = frame_of(series, frame++)); table->close(table)) {
        found[FRAMES]++;
        for (uint64_t row = 0; row < table->rows; row++) {
            const double x = cell_of(table, row, x_column), y = cell_of(table, row, y_column);
            if (isnan(x) || isnan(y))
                continue;
            found[POINTS]++;
            found[X_MIN] = fmin(found[X_MIN], x);
            found[X_MAX] = fmax(found[X_MAX], x);
            found[Y_MIN] = fmin(found[Y_MIN], y);
            found[Y_MAX] = fmax(found[Y_MAX], y);
        }
    }
    series->close(series);
    for (size_t i = POINTS; i <= Y_MAX; i++)
        if (!(fabs(found[i] - cell_of(list, entry, i)) <= 1e-12 * fmax(1, fabs(found[i]))))
            test_fail("%s: expected %.17g in column %zu of the list, but found %.17g", file,
                      cell_of(list, entry, i), i + 1, found[i]);
}

static void each_has_its_counts_and_bounds(void **state) {
    (void)state;
    Series *sources =
        series_of(source_of(file_read(shared_path("real-files/SOURCES.tsv"))), (ReadOptions){0});
    Table *list = frame_of(sources, 0);
    size_t count = 0;
    const char *const *files = list->labels(list, FILE_NAME, &count);
    assert_true(count > COUNT_OF(chosen_columns));
    for (size_t i = 0; i < count; i++) {
        const char *path = shared_path(test_text("real-files/%s", files[i]));
        Error error;
        check_file(files[i], source_open(path, NULL, &error), list, i);
        check_file(files[i], source_of_pipe(gzip_of(file_read(path)), 50000, false), list, i);
    }
    list->close(list);
    sources->close(sources);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_has_its_counts_and_bounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
