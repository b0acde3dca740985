// A series whose particles are folded into their box, or repeated in its periodic images.
#pragma once

#include "formats/read/series.h"

typedef struct {
    size_t positions[3]; // the columns of x, y and z; the last may be NO_COLUMN
    bool wraps;
    uint32_t copies[3]; // along each edge of the box, from 1
} PeriodicSetup;

// It borrows the source. Reading a frame that has no box fails.
Series *periodic_open(Series *source, PeriodicSetup setup, Error *error) MUST_CHECK;
