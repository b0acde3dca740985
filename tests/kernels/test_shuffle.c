// The sort's own path for shuffled row numbers.
#include <stdlib.h>

#include "kernels/core/row_order.h"
#include "tests/support/testing.h"

static void rows_rise_by_key_and_then_by_number(void **state) {
    (void)state;
    static const uint32_t COUNTS[] = {9, 5000, 32769, 300000};
    Error error;
    Pool *pool = pool_create(3, &error);
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        RowOrder order = {ORDER_SHUFFLE, NO_COLUMN, i, .lock = PTHREAD_MUTEX_INITIALIZER};
        assert_true(row_order_sort(&order, &(Table){.rows = COUNTS[i]}, pool, &error));
        const uint32_t *rows = test_keep(order.rows);
        for (uint32_t at = 1; at < COUNTS[i]; at++) {
            const uint64_t before = row_key(&order, rows[at - 1]), key = row_key(&order, rows[at]);
            assert_true(MAX_OF(rows[at - 1], rows[at]) < COUNTS[i]);
            assert_true(before < key || (before == key && rows[at - 1] < rows[at]));
        }
    }
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_rise_by_key_and_then_by_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
