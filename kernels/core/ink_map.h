// The part of a CircleMap that only `density` and `mean` use: weights, and values to be averaged.
#pragma once

#include <float.h>
#include <stddef.h>

#include "kernels/core/canvas.h"

enum { VALUE_PARTS = 3 };

// `mean` sums values where it would sum red, green and blue. A value's distance from the origin
// goes whole into the first of the three that can hold it, each in a unit of its own. So values far
// beyond the colour range still pull the mean, and small ones keep their precision.
typedef struct {
    double least;       // a smaller value is missing
    double half_origin; // values are halved, so that no difference overflows
    double scales[VALUE_PARTS];
} ValueParts;

// A row without a value leaves no ink.
SHARED_INLINE void map_value_parts(ValueParts parts, const double *__restrict values, size_t count,
                                   Color *__restrict colors) {
    for (size_t i = 0; i < count; i++) {
        const bool is_known = (values[i] >= parts.least) & (fabs(values[i]) <= DBL_MAX);
        const double distance = is_known ? values[i] / 2 - parts.half_origin : 0;
        const float first = (float)(distance * parts.scales[0]);
        const float second = (float)(distance * parts.scales[1]);
        const float third = (float)(distance * parts.scales[2]);
        const bool in_first = (first >= 0) & (first <= 1);
        const bool in_third = !in_first & (third > 0) & ((second < 0) | (second > 1));
        const Color color = {in_first ? first : 0,
                             (in_first | in_third) ? 0 : float_clamp(second, 0, 1),
                             in_third ? float_clamp(third, 0, 1) : 0, is_known ? 1.0F : 0.0F};
        colors[i] = color;
    }
}

// Spreads each circle's alpha over its area. One of `full_radius` keeps it as it is.
SHARED_INLINE void map_weights(double full_radius, const double *__restrict radii, size_t count,
                               Color *__restrict colors) {
    for (size_t i = 0; i < count; i++) {
        const double ratio = full_radius / radii[i];
        colors[i].alpha = float_clamp((float)((double)colors[i].alpha * ratio * ratio), 0, 1);
    }
}
