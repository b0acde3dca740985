// How a coordinate is laid along an axis, which every back end compiles.
#pragma once

#include "kernels/core/portable_math.h"

BEGIN_C_API

typedef enum { AXIS_LINEAR, AXIS_LOG, AXIS_MERCATOR, AXIS_SCALE_COUNT } AxisScale;

#define RADIANS_PER_DEGREE (M_PI / 180)

// The values that a scale can place lie between these.
SHARED_INLINE double scale_most(AxisScale scale) {
    return scale == AXIS_MERCATOR ? 0x1.67fffffffffffp6 : DBL_MAX; // just under 90
}

SHARED_INLINE double scale_least(AxisScale scale) {
    return scale == AXIS_LOG ? DBL_MIN : -scale_most(scale);
}

SHARED_INLINE bool scale_can_place(AxisScale scale, double value) {
    return value >= scale_least(scale) && value <= scale_most(scale);
}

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

SHARED_RARE double scale_forward_out_of_line(AxisScale scale, double value) {
    return scale_forward(scale, value);
}

// On the CPU each loop is vector code. On a GPU they would take the registers of a kernel that
// seldom runs them.
SHARED_INLINE void scale_values(AxisScale scale, double *__restrict values, size_t count) {
#ifdef __CUDACC__
    for (size_t i = 0; scale != AXIS_LINEAR && i < count; i++)
        values[i] = scale_forward_out_of_line(scale, values[i]);
#else
    if (scale == AXIS_LOG)
        for (size_t i = 0; i < count; i++)
            values[i] = portable_log10(values[i]);
    else if (scale == AXIS_MERCATOR)
        for (size_t i = 0; i < count; i++)
            values[i] = mercator_of_latitude(values[i]);
#endif
}

SHARED_INLINE double scale_inverse(AxisScale scale, double place) {
    if (scale != AXIS_MERCATOR)
        return scale == AXIS_LOG ? portable_exp(place * M_LN10) : place;
    const double tangent = portable_exp(-fabs(place) * RADIANS_PER_DEGREE);
    return copysign(90 - 2 * portable_atan2(tangent, 1) / RADIANS_PER_DEGREE, place);
}

END_C_API
