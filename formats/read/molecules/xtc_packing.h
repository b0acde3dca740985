// The packed positions of an XTC frame.
//
// Coordinates are integers, in steps of 1 / precision. They come in groups: one position within the
// frame's bounds, and then a run of small steps from each atom to the next.
#pragma once

#include <stdint.h>

#include "formats/io/bytes.h"

typedef struct {
    float precision;
    int32_t lowest[3], highest[3];
    uint32_t step_bits; // of a small step along all three axes, in the first group
    Bytes bits;
} XtcPacking;

// Writes `atoms` values for each axis. False where the bits are not exactly those of so many atoms
// within the bounds.
bool xtc_unpack(const XtcPacking *packing, uint64_t atoms, float *const axes[3]);
