// One pixel at a time: the plain model of the type that shade.h computes with.
//
// A back end that shades several pixels at once defines these same names for its own vector type,
// with + - * between two Lanes and & between two LaneMasks, and then includes shade.h. Every
// operation must round as IEEE 754 float32 does. No NaN ever reaches one.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "kernels/core/canvas.h"

#define LANES_INLINE SHARED_INLINE
enum { LANE_COUNT = 1 };
typedef float Lanes;
typedef bool LaneMask;

LANES_INLINE Lanes lanes_all(float value) {
    return value;
}

LANES_INLINE Lanes lanes_load(const float *values) {
    return *values;
}

LANES_INLINE void lanes_store(float *values, Lanes lanes) {
    *values = lanes;
}

LANES_INLINE Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return fmaf(a, b, c);
}

LANES_INLINE Lanes lanes_divide(Lanes a, Lanes b) {
    return a / b;
}

LANES_INLINE Lanes lanes_abs(Lanes a) {
    return fabsf(a);
}

LANES_INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return a < b ? a : b;
}

// Clamps to [0, 1].
LANES_INLINE Lanes lanes_saturate(Lanes a) {
    return float_clamp(a, 0, 1);
}

LANES_INLINE LaneMask lanes_at_most(Lanes a, Lanes b) {
    return a <= b;
}

// `a` where the mask is set, and 0 elsewhere.
LANES_INLINE Lanes lanes_keep(LaneMask mask, Lanes a) {
    return mask ? a : 0.0F;
}
