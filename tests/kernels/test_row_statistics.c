// Measuring packed floats where they lie, against measuring them as doubles.
#include <stdlib.h>

#include "formats/read/columns/column_view.h"
#include "kernels/core/packed_floats.h"
#include "tests/support/random_frame.h"
#include "tests/support/statistics.h"
#include "tests/support/testing.h"

typedef struct {
    Table table;
    float *cells;
    size_t row_floats;
} FloatTable;

static ColumnView view_of(const Table *table, size_t column) {
    const FloatTable *self = (const FloatTable *)table;
    return (ColumnView){{CELL_FLOAT, sizeof(float), false},
                        (const char *)(self->cells + column),
                        self->row_floats * sizeof(float)};
}

static void read_floats(const Table *table, uint64_t first, size_t count, const size_t *columns,
                        size_t column_count, double *const *values) {
    for (size_t i = 0; i < column_count; i++)
        column_view_read(view_of(table, columns[i]), first, count, values[i]);
}

static void packed_floats_measure_as_doubles_do(void **state) {
    (void)state;
    static const float ODD_CELLS[] = {NAN, INFINITY, -INFINITY, 0, 1e-42F, 3e38F};
    Error error;
    Pool *pool = pool_create(3, &error);
    unsigned packed_cases = 0;
    for (uint64_t seed = 0; seed < 80; seed++) {
        Random random = {seed};
        const size_t width = 2 + seed % 5, rows = 1 + random_below(&random, seed % 4 ? 60000 : 150);
        FloatTable floats = {{rows, .read = read_floats, .view = view_of},
                             malloc(rows * width * sizeof(float)),
                             width};
        assert_non_null(floats.cells);
        for (size_t i = 0; i < rows * width; i++)
            floats.cells[i] = (float)random_between(&random, -9, seed % 7 ? 9 : 0);
        for (uint64_t left = random_below(&random, 8); left > 0; left--)
            floats.cells[random_below(&random, rows * width)] =
                ODD_CELLS[random_below(&random, COUNT_OF(ODD_CELLS))];
        Channels channels = {0};
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            const bool is_used = channel <= CHANNEL_Y || (channel == CHANNEL_COLOR && seed % 3);
            channels.columns[channel] = is_used ? random_below(&random, width) : NO_COLUMN;
        }
        PackedFloats packed;
        packed_cases += packed_floats_find(&packed, &floats.table, &channels);
        RowStatistics in_place, as_doubles;
        assert_true(table_measure(&floats.table, &channels, pool, NULL, &in_place, &error));
        floats.table.view = NULL;
        assert_true(table_measure(&floats.table, &channels, NULL, NULL, &as_doubles, &error));
        assert_same_statistics(&in_place, &as_doubles);
        free(floats.cells);
    }
    assert_int_equal(packed_cases, 64); // all but the rows of five
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(packed_floats_measure_as_doubles_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
