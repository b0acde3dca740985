#include "scenes/resolve/number_kind.h"

#include "kernels/core/sort.h"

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

// Returns how many finite values it took, from all over the table.
static size_t sample_column(const Table *table, size_t column, double values[ROWS_EXAMINED]) {
    const uint64_t parts = MIN_OF(table->rows, ROWS_EXAMINED);
    size_t count = 0;
    for (uint64_t part = 0; part < parts; part++) {
        double *value = &values[count];
        table->read(table, sample_place(table->rows, parts, part, 1), 1, &column, 1, &value);
        count += isfinite(*value) != 0;
    }
    return count;
}

// The mean distance from the mean.
static double spread_of(const Table *table, size_t column) {
    double values[ROWS_EXAMINED], mean = 0, spread = 0;
    const size_t count = sample_column(table, column, values);
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        spread += fabs(values[i] - mean) / (double)count;
    return spread;
}

// Two coordinates are in one unit.
static bool spread_alike(const Table *table, const size_t pair[2]) {
    enum { LONGEST_SHAPE = 20 };
    const double first = spread_of(table, pair[0]), second = spread_of(table, pair[1]);
    return fmax(first, second) <= LONGEST_SHAPE * fmin(first, second);
}

NumberKind column_number_kind(const Table *table, size_t column) {
    double values[ROWS_EXAMINED];
    const size_t count = sample_column(table, column, values);
    size_t rises = 0, falls = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] != floor(values[i]))
            return NUMBERS_FRACTIONS;
        rises += i > 0 && values[i] > values[i - 1];
        falls += i > 0 && values[i] < values[i - 1];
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

// Whether the first rows are sorted, or are so within each frame.
static bool is_in_order(const Table *table, size_t column) {
    double values[ROWS_EXAMINED];
    const size_t count = (size_t)MIN_OF(table->rows, ROWS_EXAMINED);
    table->read(table, 0, count, &column, 1, (double *const[]){values});
    size_t falls = 0;
    for (size_t i = 1; i < count; i++)
        falls += values[i] < values[i - 1];
    return 5 * falls < count || falls + 1 == count;
}

bool column_labels_pair(const Table *table, const size_t columns[3]) {
    enum { LEAST_LONG_ID = 1000 };
    double values[ROWS_EXAMINED];
    const size_t count = sample_column(table, columns[0], values);
    const size_t distinct = numbers_count_distinct(values, count);
    if (count == 0 || is_in_order(table, columns[0]) || values[count - 1] >= LEAST_LONG_ID)
        return true;
    return (distinct <= MIN_OF(count / 2, MOST_TYPES) || values[0] <= 1) &&
           spread_alike(table, columns + 1);
}

// On a grid the further columns are a field, which changes little from a row to its neighbours
// along both axes. Particles are near their places in the last frame, but not near the next id's.
bool columns_list_frames(const Table *table, const size_t columns[4]) {
    enum { MOST_ROWS = 2048 };
    double outer[MOST_ROWS], inner[MOST_ROWS], x[MOST_ROWS], y[MOST_ROWS];
    const size_t count = (size_t)MIN_OF(table->rows, MOST_ROWS);
    table->read(table, 0, count, columns, 4, (double *const[]){outer, inner, x, y});
    size_t second = 1, matches = 0; // where the second run starts; its rows that the first has too
    double along = 0, across = 0;
    for (; second < count && outer[second] == outer[0]; second++)
        along += fabs(x[second] - x[second - 1]) + fabs(y[second] - y[second - 1]);
    size_t end = second;
    for (; end < count && outer[end] == outer[second]; end++) {
        size_t same = 0;
        while (same < second && inner[same] != inner[end])
            same++;
        if (same < second) {
            across += fabs(x[end] - x[same]) + fabs(y[end] - y[same]);
            matches++;
        }
    }
    if (second < 2 || second == table->rows || 2 * matches < end - second + (second < count) ||
        !spread_alike(table, columns + 2))
        return false;
    // Unrelated values differ by about 1.4 times their spread.
    const double near = 0.8 * (spread_of(table, columns[2]) + spread_of(table, columns[3]));
    return along > near * (double)(second - 1) || across > near * (double)matches;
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
