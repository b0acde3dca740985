// Finding and copying the rows that a condition keeps.
#include "kernels/core/computed_rows.h"
#include "tests/support/random_frame.h"
#include "tests/support/testing.h"

enum { GROUPS = 3, ROWS = GROUPS * KEPT_GROUP_ROWS };

static void kept_cells_are_copied_and_nothing_past_them_is_written(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        Random random = {seed};
        const uint64_t first = random_below(&random, ROWS);
        const uint64_t end = first + 1 + random_below(&random, ROWS - first);
        uint64_t words[ROWS / KEPT_WORD_ROWS] = {0}, share = 0;
        uint32_t before[GROUPS], rows[ROWS], total = 0;
        double cells[ROWS], expected[ROWS + 1], picked[ROWS + 1];
        size_t count = 0;
        for (size_t i = 0; i <= ROWS; i++)
            expected[i] = picked[i] = -1;
        for (uint32_t row = 0; row < ROWS; row++) {
            if (row % KEPT_GROUP_ROWS == 0)
                before[row / KEPT_GROUP_ROWS] = total;
            if (row % KEPT_WORD_ROWS == 0)
                share = UINT64_C(1) << random_below(&random, 7);
            cells[row] = row + 0.1;
            if (random_below(&random, KEPT_WORD_ROWS) >= share)
                continue;
            words[row / KEPT_WORD_ROWS] |= UINT64_C(1) << row % KEPT_WORD_ROWS;
            rows[total++] = row;
            if (row >= first && row < end)
                expected[count++] = cells[row];
        }
        const KeptRows kept = {words, before, GROUPS};
        const double *from = cells + first - first % KEPT_WORD_ROWS;
        assert_int_equal(kept_cells_pick(&kept, first, end, from, picked), count);
        assert_memory_equal(picked, expected, sizeof picked);
        for (uint32_t i = 0; i < total; i++)
            assert_int_equal(kept_row(&kept, i), rows[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_cells_are_copied_and_nothing_past_them_is_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
