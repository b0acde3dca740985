// The colour scale of the `density` blend, found from a sample so that it needs no tuning.
//
// Ink is counted in layers: 1 is a pixel wholly covered once at alpha 1.
#pragma once

#include "kernels/core/frame.h"
#include "scenes/mapping/scale.h"

// The ink of some pixels of some frames. Zeroed, it is empty.
typedef struct {
    double *inks;
    size_t count, capacity;
    Interval whole; // from a lone circle's ink to the deepest pixel's
} InkSample;

// Its work is bounded, and its result depends on nothing but the frame.
bool ink_sample_add(InkSample *sample, const Frame *frame, Error *error) MUST_CHECK;

// Frees the sample.
ColorRange ink_sample_finish(InkSample *sample, ColorScale scale);

// The scale that a style asks for, or the default.
ColorScale density_scale(const Style *style);

// From a style whose colour scale and range are settled.
bool density_map_make(DensityMap *map, const Style *style, Error *error) MUST_CHECK;
