#include "scenes/resolve/value_counts.h"

#include "kernels/core/row_statistics.h"

enum { FEW_KINDS = 12 };

void value_counts_add(ValueCounts *counts, const double *values, size_t count) {
    for (size_t i = 0; i < count && !counts->is_ruled_out; i++) {
        const double value = values[i];
        if (!isfinite(value))
            continue;
        counts->is_ruled_out = fabs(value) > INT32_MAX || value != (int32_t)value;
        if (counts->is_ruled_out)
            return;
        size_t slot = (uint32_t)(int32_t)value % COUNT_OF(counts->slots);
        while (counts->slots[slot].rows > 0 && counts->slots[slot].value != value)
            slot = (slot + 1) % COUNT_OF(counts->slots);
        if (counts->slots[slot].rows++ == 0) {
            counts->slots[slot].value = value;
            counts->is_ruled_out = ++counts->distinct > MOST_KINDS;
        }
    }
}

void value_counts_add_column(ValueCounts *counts, const Table *table, size_t column) {
    double values[BLOCK_ROWS];
    for (uint64_t first = 0; first < table->rows && !counts->is_ruled_out; first += BLOCK_ROWS) {
        const size_t rows = (size_t)MIN_OF(table->rows - first, BLOCK_ROWS);
        table->read(table, first, rows, &column, 1, (double *const[]){values});
        value_counts_add(counts, values, rows);
    }
}

bool value_counts_name_kinds(const ValueCounts *counts, uint64_t least_rows) {
    Interval span = interval_empty();
    uint64_t rows = 0, rarest = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(counts->slots); i++) {
        if (counts->slots[i].rows == 0)
            continue;
        interval_include(&span, (Interval){counts->slots[i].value, counts->slots[i].value});
        rows += counts->slots[i].rows;
        rarest = MIN_OF(rarest, counts->slots[i].rows);
    }
    // Programs number their clusters from 0 or 1, and may give -1 to noise.
    const bool are_numbered =
        fabs(span.low) <= 1 && span.high - span.low <= 1.25 * (double)counts->distinct;
    if (counts->is_ruled_out || counts->distinct == 0)
        return false;
    return counts->distinct <= FEW_KINDS ? are_numbered || rows >= 2 * counts->distinct
                                         : are_numbered && rarest >= least_rows;
}
