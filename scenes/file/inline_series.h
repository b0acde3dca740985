// The circles that a scene file writes out, one by one or as parallel arrays, as a series of one
// frame.
#pragma once

#include "formats/read/columns/column_list.h"

typedef enum {
    PROPERTY_X,
    PROPERTY_Y,
    PROPERTY_Z,
    PROPERTY_VX,
    PROPERTY_VY,
    PROPERTY_RADIUS,
    PROPERTY_RED,
    PROPERTY_GREEN,
    PROPERTY_BLUE,
    PROPERTY_ALPHA,
    PROPERTY_COLOR_ALPHA, // a colour's fourth component, which multiplies the alpha
    PROPERTY_COUNT,
} CircleProperty;

// Whether numbers run to 255 is known only at the end of the scene, while a named colour always
// runs to 1. The components of a named colour are stored negated, to tell them apart.
typedef struct {
    double written, given; // full strength in the scene's numbers, and in the series' columns
} ColorUnit;

typedef struct {
    Series series;
    Table table;
    Table **arrays; // a table for each JSON array; all have the same number of rows
    size_t array_count, array_capacity;
    const Table *properties[PROPERTY_COUNT]; // the array that has property i as column i, or NULL
    ColumnList extras;                       // of "columns": each is column 0 of an array,
    size_t first_extra;                      // from this one on
    ColorUnit rgb, alpha;
    CircleProperty leading[PROPERTY_COUNT]; // the schema's first columns; the extras follow
    size_t leading_count;
} InlineSeries;

// An empty series, to be filled in and then finished. Close it as any series, finished or not.
InlineSeries *inline_series_create(Error *error) MUST_CHECK;

// Makes the schema, and borrows `name`.
bool inline_series_finish(InlineSeries *self, const char *name, Error *error) MUST_CHECK;
