// Takes a frame of some inputs in this process, and shows the circles that a back end would get.
#pragma once

#include "kernels/core/frame.h"
#include "scenes/settings.h"
#include "tests/support/scratch.h"

typedef struct {
    const char *error;    // NULL where it succeeded
    const char *notices;  // a line for each
    const char *progress; // "DONE/TOTAL " for each report of reading
    Canvas canvas;
    size_t count;
    Disc *discs;
    Color *colors;
    DensityMap density;
} Filmed;

// `options` are separated by spaces: "size=100 color_by=kind".
Settings settings_of_text(const char *options);

// `inputs` are separated by spaces too.
Filmed film_frame(const char *inputs, const char *options, uint64_t frame);

// Frame 0 of a file with this text, or the error.
Filmed try_text(const char *text, const char *options);

// The same, which must succeed, on a 100 x 100 picture whose units are pixels.
Filmed film_text(const char *text, const char *options);

// "#rrggbb" for each circle, separated by spaces.
const char *filmed_colors(Filmed filmed);

// Each circle's x, y or radius, or its alpha, to four digits and separated by spaces.
typedef enum { FILMED_X, FILMED_Y, FILMED_RADIUS, FILMED_ALPHA } FilmedValue;
const char *filmed_values(Filmed filmed, FilmedValue which);
