#include "scenes/resolve/number_kind.h"

#include "scenes/resolve/color_range.h"

enum { ROWS_EXAMINED = 256, FEWEST_TELLING_ROWS = 8, MOST_TYPES = 16 };
enum { FIRST_YEAR = 1700, LAST_YEAR = 2100 };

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

// Whether one of the whole numbers just above `least` is in two rows. A sample cannot show this: a
// few of many pixel positions are all different too.
static bool repeats_a_value(const Table *table, size_t column, double least) {
    bool was_seen[ROWS_EXAMINED] = {false};
    for (uint64_t first = 0; first < table->rows; first += ROWS_EXAMINED) {
        double values[ROWS_EXAMINED];
        const size_t count = (size_t)MIN_OF(table->rows - first, ROWS_EXAMINED);
        table->read(table, first, count, &column, 1, (double *const[]){values});
        for (size_t i = 0; i < count; i++) {
            const double place = values[i] - least;
            if (!(place >= 0 && place < ROWS_EXAMINED))
                continue;
            if (was_seen[(size_t)place])
                return true;
            was_seen[(size_t)place] = true;
        }
    }
    return false;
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
    const bool is_sorted = MAX_OF(rises, falls) == count - 1;
    if (is_sorted && has_equal_steps(table, column))
        return NUMBERS_STEPS;
    const size_t distinct = numbers_count_distinct(values, count);
    const double span = values[count - 1] - values[0];
    if (span <= 1)
        return span == 0 ? NUMBERS_CONSTANT : NUMBERS_FLAG;
    if (values[0] >= FIRST_YEAR && values[count - 1] <= LAST_YEAR)
        return NUMBERS_YEARS;
    if (!is_sorted && distinct == count && fabs((span + 1) / (double)table->rows - 1) < 0.05 &&
        !repeats_a_value(table, column, values[0]))
        return NUMBERS_IDS;
    return distinct <= MIN_OF(count / 2, MOST_TYPES) ? NUMBERS_FEW : NUMBERS_WHOLE;
}

bool columns_form_grid(const Table *table, size_t first, size_t second) {
    enum { WIDEST_GRID = 2048 };
    double firsts[WIDEST_GRID + 1], seconds[WIDEST_GRID + 1];
    const size_t count = (size_t)MIN_OF(table->rows, COUNT_OF(firsts));
    table->read(table, 0, count, (const size_t[]){first, second}, 2,
                (double *const[]){firsts, seconds});
    for (size_t i = 1; i < count; i++)
        if (firsts[i] == firsts[0])
            return seconds[i] != seconds[0];
    return false;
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
