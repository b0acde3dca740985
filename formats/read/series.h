// Rows and columns, frame after frame: what every reader, generator and motion produces.
#pragma once

#include <stddef.h>

#include "kernels/core/calendar.h"
#include "kernels/core/canvas.h"
#include "kernels/core/error.h"
#include "kernels/core/table.h"

enum { SERIES_MAX_COLUMNS = 4096 };

#define UNKNOWN_FRAMES UINT64_MAX
#define NO_STEP UINT64_MAX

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
    ROLE_PLACE,       // text with both coordinates in each cell
    ROLE_FORMULA,     // the value of an option's formula, which no guess considers
} ColumnRole;

typedef struct {
    const char *name; // "" where the input gives none
    ColumnType type;
    ColumnRole role;
    bool is_constant; // the same in every frame
    DateUnit dates;   // what its numbers count, if they are dates
    bool is_internal; // added by circler; users neither see it nor name it
} Column;

typedef enum { LENGTH_UNSTATED, LENGTH_ANGSTROM, LENGTH_NANOMETRE } LengthUnit;

// What a format implies for the picture, where no option says otherwise.
typedef struct {
    Shading shading;
    Edges edges;
    bool shows_unit_square;    // rather than a view that follows the data
    bool fits_view;            // rather than showing the box, in which the particles need not lie
    bool holds_only_positions; // so that a topology gives its other columns
    LengthUnit length_unit;    // of coordinates and the box
} FormatDefaults;

typedef struct {
    const char *format; // as --input-format spells it
    const Column *columns;
    size_t column_count;
    bool has_header;
    FormatDefaults defaults;
} Schema;

// One thread uses a series at a time.
typedef struct Series Series;
struct Series {
    const char *name; // what messages call it
    Schema schema;
    uint64_t frames; // UNKNOWN_FRAMES until the end has been seen

    // Passes over the frames before `frame` as cheaply as the format allows. Sets `frames` if they
    // end first. It never goes back. NULL where `frames` is known from the start and any frame can
    // be read directly.
    bool (*seek)(Series *series, uint64_t frame, Error *error);
    // Frame `frame`, or NULL in `table` where there is none, and then `frames` is known. It seeks
    // by itself. Only a pipe cannot go back. Only columns whose entry in `wanted` is true may be
    // read from the table: the others need be neither parsed nor kept. The schema is final: where
    // later rows show that a column of numbers holds text, the table's labels() tells.
    bool (*read)(Series *series, uint64_t frame, const bool *wanted, Table **table, Error *error);
    // Asks that the numbers of this column come as text, in a table where one of them has a leading
    // zero or more digits than a double keeps. NULL in a format that has no such numbers.
    void (*keep_digits)(Series *series, size_t column);
    void (*close)(Series *series);
    // Moves to a frame and gives its step, or NO_STEP, without reading its rows. If those then
    // prove incomplete, the next frame takes its place. NULL where the format has no steps.
    bool (*peek_step)(Series *series, uint64_t frame, uint64_t *step, Error *error);
};
