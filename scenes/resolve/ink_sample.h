// The ink range of the `density` and `mean` blends, found from a sample so that it needs no tuning.
//
// Ink is counted in layers: 1 is a pixel wholly covered once at alpha 1.
#pragma once

#include "kernels/core/pool.h"
#include "scenes/resolve/color_range.h"

// The ink of some pixels of some frames. Zeroed, it is empty.
typedef struct {
    double *inks;
    size_t count, capacity;
    Interval whole; // from a lone circle's ink to the deepest pixel's
    bool is_for_mean;
} InkSample;

// `unit` is the picture's ink_unit. Its work is bounded, and its result depends on nothing but the
// frame.
bool ink_sample_add(InkSample *sample, const Frame *frame, double unit, Pool *pool,
                    Error *error) MUST_CHECK;

// Frees the sample.
ColorRange ink_sample_finish(InkSample *sample, const Style *style);
