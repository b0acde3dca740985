#include "scenes/resolve/number_kind.h"

#include "scenes/resolve/color_range.h"

enum { ROWS_EXAMINED = 256, FEWEST_TELLING_ROWS = 8, MOST_TYPES = 16 };

size_t numbers_count_distinct(double *values, size_t count) {
    numbers_sort(values, count);
    size_t distinct = count > 0;
    for (size_t i = 1; i < count; i++)
        distinct += values[i] != values[i - 1];
    return distinct;
}

// A log of times or a spectrum rises by equal steps, and sorted ids do not.
static bool has_equal_steps(const Table *table, size_t column) {
    double values[FEWEST_TELLING_ROWS];
    table->read(table, 0, FEWEST_TELLING_ROWS, &column, 1, (double *const[]){values});
    bool are_equal = true;
    for (size_t i = 2; i < FEWEST_TELLING_ROWS; i++)
        are_equal &= values[i] - values[i - 1] == values[1] - values[0];
    return are_equal;
}

NumberKind column_number_kind(const Table *table, size_t column) {
    double values[ROWS_EXAMINED];
    const uint64_t parts = MIN_OF(table->rows, ROWS_EXAMINED);
    size_t count = 0, rises = 0, falls = 0;
    for (uint64_t part = 0; part < parts; part++) {
        double *value = &values[count];
        table->read(table, sample_place(table->rows, parts, part, 1), 1, &column, 1, &value);
        if (!isfinite(*value))
            continue;
        if (*value != floor(*value))
            return NUMBERS_FRACTIONS;
        rises += count > 0 && *value > value[-1];
        falls += count > 0 && *value < value[-1];
        count++;
    }
    if (count < FEWEST_TELLING_ROWS)
        return NUMBERS_TOO_FEW;
    if (MAX_OF(rises, falls) == count - 1)
        return has_equal_steps(table, column) ? NUMBERS_STEPS : NUMBERS_WHOLE;
    const size_t distinct = numbers_count_distinct(values, count);
    const double span = values[count - 1] - values[0];
    if (span <= 1)
        return span == 0 ? NUMBERS_CONSTANT : NUMBERS_FLAG;
    if (distinct == count && fabs((span + 1) / (double)table->rows - 1) < 0.05)
        return NUMBERS_IDS;
    return distinct <= MIN_OF(count / 2, MOST_TYPES) ? NUMBERS_FEW : NUMBERS_WHOLE;
}

bool column_counts_rows(const Table *table, size_t column) {
    double values[ROWS_EXAMINED];
    const size_t count = table ? (size_t)MIN_OF(table->rows, ROWS_EXAMINED) : 0;
    if (count < 2)
        return false;
    table->read(table, 0, count, &column, 1, (double *const[]){values});
    size_t steps_of_one = 0;
    for (size_t i = 1; i < count; i++) {
        if (!(values[i] > values[i - 1]) || values[i] != floor(values[i]))
            return false;
        steps_of_one += values[i] == values[i - 1] + 1;
    }
    // Rows may have been filtered out since they were numbered. A few rows prove little, unless
    // they start where counting does.
    return count >= FEWEST_TELLING_ROWS
               ? 2 * steps_of_one >= count
               : steps_of_one == count - 1 && (values[0] == 0 || values[0] == 1);
}
