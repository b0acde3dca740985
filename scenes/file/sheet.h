// The circles that a scene file writes out, one by one or as parallel arrays.
#pragma once

#include "formats/read/series.h"

typedef enum {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_VX,
    FIELD_VY,
    FIELD_RADIUS,
    FIELD_RED,
    FIELD_GREEN,
    FIELD_BLUE,
    FIELD_ALPHA,
    FIELD_COLOR_ALPHA, // a colour's fourth component, which multiplies the alpha
    FIELD_COUNT,
} Field;

// Whether numbers run to 255 is known only at the end of the scene, while a named colour always
// runs to 1. So those components are stored negated.
typedef struct {
    double written, given; // full strength in the scene's numbers, and in the series' columns
} ColorUnit;

typedef struct {
    ColorUnit rgb, alpha;
} ColorUnits;

typedef struct {
    Table *table;  // NULL where the scene does not give it
    size_t column; // of the table
} Strand;

typedef struct {
    char *name;
    ColumnType type;
    Table *table; // with the values in its first column
} ExtraColumn;

// All zeros is an empty sheet.
typedef struct {
    bool has_rows; // `rows` is known
    uint64_t rows;
    Strand fields[FIELD_COUNT]; // several may share a table
    ExtraColumn *extras;
    size_t extra_count, extra_capacity;
} Sheet;

// Leaves an empty sheet.
void sheet_free(Sheet *sheet);

// A series of one frame. It empties the sheet when it succeeds, and borrows `name`.
Series *sheet_open(Sheet *sheet, ColorUnits units, const char *name, Error *error) MUST_CHECK;
