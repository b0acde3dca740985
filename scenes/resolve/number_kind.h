// What a column of numbers looks like, by a few of its rows.
#pragma once

#include "kernels/core/table.h"

typedef enum {
    NUMBERS_FRACTIONS, // the other kinds are all whole numbers
    NUMBERS_TOO_FEW,   // to judge
    NUMBERS_CONSTANT,
    NUMBERS_FLAG,  // two neighbouring values
    NUMBERS_FEW,   // some values, each in many rows
    NUMBERS_IDS,   // all different, with hardly a gap between them
    NUMBERS_STEPS, // rising or falling by equal steps, as times and wavelengths do
    NUMBERS_YEARS, // of the last centuries
    NUMBERS_WHOLE, // any others
} NumberKind;

NumberKind column_number_kind(const Table *table, size_t column);

// Whether whole numbers before two columns of fractions are likelier their ids or types than a
// measurement. Ids are long or in order, and types are few or counted from 0 or 1.
bool column_labels_pair(const Table *table, const size_t columns[3]);

// Whether the columns may be a frame and an id, in either order, and then x and y.
bool columns_list_frames(const Table *table, const size_t columns[4]);

// Whether the first value of `first` comes again beside another value of `second`, as on the axes
// of a grid. An id comes again only beside the same type.
bool columns_form_grid(const Table *table, size_t first, size_t second);

// Whether its first rows are whole numbers that rise by one. `table` may be NULL.
bool column_counts_rows(const Table *table, size_t column);

// Sorts the values, and counts the different ones.
size_t numbers_count_distinct(double *values, size_t count);
