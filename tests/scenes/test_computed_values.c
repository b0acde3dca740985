// The CPU's short cuts through a formula, against the arithmetic that every back end shares.
#include "scenes/tables/computed_values.h"
#include "tests/support/testing.h"

enum { ROWS = 2500, TERMS = 12 };

static double cell_of(uint64_t row) {
    static const double ODD[] = {0, -1, INFINITY, NAN, 1e-310, 1};
    return row < COUNT_OF(ODD) ? ODD[row]
           : row < 300         ? pow(10, (double)row - 150) * (1 + (double)(row % 3) * 0x1p-46)
                               : (double)row / 777;
}

static void read_cells(const Table *table, uint64_t first, size_t count, const size_t *columns,
                       size_t column_count, double *const *values) {
    (void)table, (void)columns, (void)column_count;
    for (size_t i = 0; i < count; i++)
        values[0][i] = cell_of(first + i);
}

// Variable 0 is log10(x), and variable 1 is x + 1 + 2 + ..., whose constants share one slot.
static void logarithms_and_constants_keep_their_bits(void **state) {
    (void)state;
    Step steps[3 + 2 * TERMS] = {
        {OP_CONSTANT, .constant = NAN}, {OP_INPUT, .slot = 1}, {OP_LOG10, {1}, .slot = 2}};
    for (int term = 1; term <= TERMS; term++) {
        const int id = 1 + 2 * term;
        steps[id] = (Step){OP_CONSTANT, .slot = 3, .constant = term};
        steps[id + 1] = (Step){OP_ADD,
                               {(StepId)(term == 1 ? 1 : id - 1), (StepId)id},
                               .slot = (uint8_t)(4 + term % 2)};
    }
    const Program program = {.steps = steps,
                             .step_count = COUNT_OF(steps),
                             .variables = {{.step = 2}, {.step = COUNT_OF(steps) - 1}}};
    const ComputedRows rows = {&(Table){ROWS, .read = read_cells}, .program = &program,
                               .columns = (ComputedColumn[]){{.variable = 0}, {.variable = 1}}};
    double expected[2][ROWS], together[2][ROWS], alone[ROWS];
    for (uint64_t row = 0; row < ROWS; row++) {
        expected[0][row] = portable_log10(cell_of(row));
        expected[1][row] = cell_of(row);
        for (int term = 1; term <= TERMS; term++)
            expected[1][row] += term;
    }
    computed_read(&rows, 0, ROWS, (size_t[]){0, 1}, 2, (double *[]){together[0], together[1]});
    for (size_t column = 0; column < 2; column++) {
        computed_read(&rows, 0, ROWS, &column, 1, (double *[]){alone});
        for (size_t row = 0; row < ROWS; row++) {
            const double value = expected[column][row];
            assert_true(isnan(value) ? isnan(alone[row]) && isnan(together[column][row])
                                     : alone[row] == value && together[column][row] == value);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(logarithms_and_constants_keep_their_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
