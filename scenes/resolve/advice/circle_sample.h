// A bounded sample of a frame's circles, with the cells that they were made from.
#pragma once

#include "scenes/resolve/picture.h"

typedef struct {
    size_t layer;
    double place[2];     // in data units
    double value, depth; // of the colour and depth columns; NaN without them
    double x, y, radius; // in pixels, from the bottom-left corner
    Color color;
    bool is_in_view;
} SampledCircle;

typedef struct {
    SampledCircle *circles; // in the order of the rows, without those that are skipped
    size_t count, in_view;
    double weight; // the rows that each stands for; 1 where all were taken
} CircleSample;

// Takes about `wanted` rows from all over the loaded tables, the last among them. Replaces an
// earlier sample. Free `circles` whether or not this succeeds.
bool circle_sample_take(CircleSample *sample, const ResolvedPicture *picture,
                        const OpenDocument *open, size_t wanted, Error *error) MUST_CHECK;
