// How a coordinate is laid along an axis, which every back end compiles.
#pragma once

#include "kernels/core/portable_math.h"

BEGIN_C_API

typedef enum { AXIS_LINEAR, AXIS_LOG, AXIS_MERCATOR } AxisScale;

#define RADIANS_PER_DEGREE (M_PI / 180)

// In degrees too, so that longitudes on a linear axis match it.
SHARED_INLINE double mercator_of_latitude(double degrees) {
    const double angle = fabs(degrees) * RADIANS_PER_DEGREE;
    const double height = portable_log((1 + portable_sin(angle)) / portable_cos(angle));
    return fabs(degrees) < 90 ? copysign(height / RADIANS_PER_DEGREE, degrees) : (double)NAN;
}

// From data units to the units in which the axis is even: decades on a log scale. The result is not
// finite where the scale has no place for the value.
SHARED_INLINE double scale_forward(AxisScale scale, double value) {
    if (scale == AXIS_LINEAR)
        return value;
    return scale == AXIS_LOG ? portable_log10(value) : mercator_of_latitude(value);
}

SHARED_INLINE double scale_inverse(AxisScale scale, double place) {
    if (scale != AXIS_MERCATOR)
        return scale == AXIS_LOG ? portable_exp(place * M_LN10) : place;
    const double tangent = portable_exp(-fabs(place) * RADIANS_PER_DEGREE);
    return copysign(90 - 2 * portable_atan2(tangent, 1) / RADIANS_PER_DEGREE, place);
}

END_C_API
