// Rows and columns of numbers: what a layer's circles are made from.
#pragma once

#include "kernels/core/cells.h"
#include "kernels/core/pool.h"

BEGIN_C_API

#define NO_COLUMN SIZE_MAX

typedef struct Program Program;
typedef struct Motion Motion;
typedef struct ComputedRows ComputedRows;

// One frame's rows. A table never changes, any number of threads may read it, and it stays valid
// while later frames are taken from its series, until that series is closed.
typedef struct Table Table;
struct Table {
    uint64_t rows;
    bool has_box; // the simulation box, as its bounds along x, y and z
    double box_low[3], box_high[3];
    bool has_step, has_time; // of the simulation, where the file gives them
    uint64_t step;
    double time;

    // Rows that are computed are frame `frame` of one of these. Both are NULL for stored rows.
    const Program *program;
    const Motion *motion;
    uint64_t frame;
    const ComputedRows *computed; // where formulas make these rows of another table's

    // Writes rows [first, first + count) of `columns[i]` to `values[i]`, for each i below
    // `column_count`. A missing cell is NaN, and a text cell is its index among labels().
    void (*read)(const Table *table, uint64_t first, size_t count, const size_t *columns,
                 size_t column_count, double *const *values);
    // The same for the listed rows, in any order.
    void (*gather)(const Table *table, const uint32_t *rows, size_t count, const size_t *columns,
                   size_t column_count, double *const *values);
    // The cells that read() converts, where they lie, so that a GPU can take them as they are.
    // NULL where columns are not arrays. A table that wraps another must not inherit it.
    ColumnView (*view)(const Table *table, size_t column);
    // Computes ahead what makes reading all rows, or gathering them, quick. NULL for stored rows.
    bool (*prepare)(const Table *table, bool for_gathering, Pool *pool, Error *error);
    // A column's distinct texts in order of first appearance, of which there may be none; or NULL
    // if it holds numbers.
    const char *const *(*labels)(const Table *table, size_t column, size_t *count);
    // A row's line in the input, from 1. NULL where the format has no lines.
    uint64_t (*line_of_row)(const Table *table, uint64_t row);
    void (*close)(Table *table);
};

END_C_API
