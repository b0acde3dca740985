// Rows and columns of numbers: what a layer's circles are made from.
#pragma once

#include <math.h>
#include <string.h>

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
    bool has_box;                          // the simulation's
    double box_origin[3], box_edges[3][3]; // a corner, and the edges from it, which may be tilted
    double box_low[3], box_high[3];        // its bounds along x, y and z
    bool has_step, has_time;               // of the simulation, where the file gives them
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

// Sets the box's bounds from its corner and edges. A box that doubles cannot hold is none.
static inline void table_bound_box(Table *table) {
    for (int axis = 0; axis < 3; axis++) {
        table->box_low[axis] = table->box_high[axis] = table->box_origin[axis];
        for (int edge = 0; edge < 3; edge++) {
            const double length = table->box_edges[edge][axis];
            *(length < 0 ? &table->box_low[axis] : &table->box_high[axis]) += length;
        }
        table->has_box &= (bool)isfinite(table->box_high[axis] - table->box_low[axis]);
    }
}

static inline void table_copy_box(Table *table, const Table *source) {
    table->has_box = source->has_box;
    memcpy(table->box_origin, source->box_origin, sizeof table->box_origin);
    memcpy(table->box_edges, source->box_edges, sizeof table->box_edges);
    table_bound_box(table);
}

END_C_API
