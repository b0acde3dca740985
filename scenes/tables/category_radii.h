// A series with a further column, which gives each row the radius of its category or element.
#pragma once

#include "formats/read/series.h"
#include "scenes/elements.h"

// A row takes the first radius that it has, in the order of these members.
typedef struct {
    size_t categories;
    const char *listed; // as --radii has them, or NULL
    double constant;    // or NaN
    size_t own;         // the file's column, or NO_COLUMN
    double own_factor;
    size_t elements; // or NO_COLUMN
    ElementRadius element_kind;
    double angstrom; // in the file's unit

    const Reporter *reporter; // is warned of a listed name that no row has
} RadiiSetup;

// Whether a text is NAME=RADIUS, or several with commas between and no name twice.
bool radii_are_valid(const char *listed);

// It borrows the source. The new column is the last, and alone has ROLE_RADIUS. Reading a frame
// fails where a category has no radius.
Series *category_radii_open(Series *source, RadiiSetup setup, Error *error) MUST_CHECK;
