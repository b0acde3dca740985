// Rows and columns, frame after frame: what every reader, generator and motion produces.
#pragma once

#include <stddef.h>

#include "kernels/core/error.h"

enum { SERIES_MAX_COLUMNS = 4096 };

typedef enum { COLUMN_NUMBER, COLUMN_TEXT } ColumnType;

// What a format itself says a column is for. Names are only a hint, and are judged in scenes/.
typedef enum {
    ROLE_NONE,
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_RADIUS,
    ROLE_DIAMETER,
    ROLE_RED,
    ROLE_GREEN,
    ROLE_BLUE,
    ROLE_ALPHA,
    ROLE_COLOR_ALPHA, // a colour's fourth component, from 0 to 1
    ROLE_ID,          // a particle's identity, and so the default order
    ROLE_COUNTER,     // an index column, which is never a coordinate
} ColumnRole;

typedef struct {
    const char *name; // "" where the input gives none
    ColumnType type;
    ColumnRole role;
} Column;

typedef struct {
    const char *format; // as --input-format spells it
    const Column *columns;
    size_t column_count;
    bool has_header;
} Schema;

// One frame's rows. A table never changes, any number of threads may read it, and it stays valid
// while later frames are taken from its series, until that series is closed.
typedef struct Table Table;
struct Table {
    uint64_t rows;
    bool has_box; // the simulation box, as its bounds along x, y and z
    double box_low[3], box_high[3];

    // Writes rows [first, first + count) of `columns[i]` to `values[i]`, for each i below
    // `column_count`. A missing cell is NaN, and a text cell is its index among labels().
    void (*read)(const Table *table, uint64_t first, size_t count, const size_t *columns,
                 size_t column_count, double *const *values);
    // The same for the listed rows, in any order. NULL in a scene's own tables.
    void (*gather)(const Table *table, const uint32_t *rows, size_t count, const size_t *columns,
                   size_t column_count, double *const *values);
    // The distinct texts of a text column in this table, in order of first appearance.
    const char *const *(*labels)(const Table *table, size_t column, size_t *count);
    // A row's line in the input, from 1. NULL where the format has no lines.
    uint64_t (*line_of_row)(const Table *table, uint64_t row);
    void (*close)(Table *table);
};

// One thread uses a series at a time.
typedef struct Series Series;
struct Series {
    const char *name; // what messages call it
    Schema schema;
    bool can_rewind;

    // The next frame, or NULL in `table` after the last. Only columns whose entry in `wanted` is
    // true may be read from it: the others need be neither parsed nor kept. A text table's
    // column types come from its first rows, so the first call may turn a wanted COLUMN_NUMBER
    // into COLUMN_TEXT in `schema`.
    bool (*next)(Series *series, const bool *wanted, Table **table, Error *error);
    // Passes over the next frame as cheaply as the format allows.
    bool (*skip)(Series *series, bool *had_frame, Error *error);
    bool (*rewind)(Series *series, Error *error);
    void (*close)(Series *series);
};
