// Where a sample looks for surfaces that shade it.
//
// Each tap casts a faint, shifted copy of every outline, which would show on a large sphere. So
// there, the picture's rows take several spirals in turn, and their sums are blurred across and
// then down, over one row of each. All pixels thus have the same taps, and there is no noise.
#pragma once

#include "kernels/core/sphere.h"

BEGIN_C_API

enum { TAPS_PER_SAMPLE = 12, MOST_BLUR_REACH = 7, MOST_OCCLUSION_REACH = 128 };

// Small, so that all spirals fit in a kernel's parameters.
typedef struct {
    int8_t columns, rows;
} TapStep;

// A surface that is this much nearer is taken to float clear, and casts no halo.
typedef struct {
    float length, inverse;
} ClearGap;

// A sample is compared with the same sample of other pixels.
typedef struct {
    TapStep steps[2 * MOST_BLUR_REACH + 1][PIXEL_SAMPLES][TAPS_PER_SAMPLE];
    ClearGap gaps[PIXEL_SAMPLES][TAPS_PER_SAMPLE];
    int32_t blur_reach;     // in pixels, to each side; 0 for small spheres
    float inverse_blur_gap; // of the distance at which a neighbour's surface counts as another
    int32_t reach;          // of the taps and the blur together, in pixels; 0 without occlusion
} OcclusionTaps;

typedef struct {
    int32_t columns, rows;
    float x, y, length2; // the same step, with y upward
    ClearGap gap;
} OcclusionTap;

// `row` is the picture's, and at most blur_reach above its top.
SHARED_INLINE int spiral_of_row(const OcclusionTaps *taps, int32_t row) {
    return (row + taps->blur_reach) % (2 * taps->blur_reach + 1);
}

SHARED_INLINE OcclusionTap occlusion_tap(const OcclusionTaps *taps, int spiral, int sample,
                                         int number) {
    const TapStep step = taps->steps[spiral][sample][number];
    const float x = step.columns, y = -(float)step.rows;
    const OcclusionTap tap = {
        step.columns, step.rows, x, y, fmaf(x, x, y * y), taps->gaps[sample][number]};
    return tap;
}

int32_t occlusion_blur_reach(const SphereView *view);
int32_t occlusion_reach(const Canvas *canvas, const SphereView *view);
OcclusionTaps occlusion_taps(const Canvas *canvas, const SphereView *view);

// The pixels whose depths a window needs. Spheres beyond the picture's edge shade it too.
SHARED_INLINE PixelBox box_widened(PixelBox box, int32_t reach) {
    const PixelBox wider = {box.left - reach, box.top - reach, box.right + reach,
                            box.bottom + reach};
    return wider;
}

END_C_API
