// Telling whole numbers that name kinds, such as clusters or types, from those that measure.
#pragma once

#include "kernels/core/table.h"

enum { MOST_KINDS = 64 };

// How often each value occurs. Zeroed, it is empty.
typedef struct {
    bool is_ruled_out; // by a fraction, or by too many values
    size_t distinct;
    struct {
        double value;
        uint64_t rows; // 0 for a free slot
    } slots[4 * MOST_KINDS];
} ValueCounts;

// Missing values are passed over. Both stop as soon as kinds are ruled out.
void value_counts_add(ValueCounts *counts, const double *values, size_t count);
void value_counts_add_column(ValueCounts *counts, const Table *table, size_t column);

// `least_rows` is what the rarest of many kinds must have. Counts of events have a thin tail.
bool value_counts_name_kinds(const ValueCounts *counts, uint64_t least_rows);
