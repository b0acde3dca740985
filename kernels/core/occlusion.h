// Where a sample looks for surfaces that shade it. The places are the same for every pixel, so the
// result has no noise, and moves with the picture.
#pragma once

#include "kernels/core/sphere.h"

BEGIN_C_API

enum { TAPS_PER_SAMPLE = 12, MOST_OCCLUSION_REACH = 128 };

typedef struct {
    int32_t columns, rows;
    float x, y, length2; // the same step, with y upward
    // A surface that is this much nearer is taken to float clear, and casts no halo.
    float clear_gap, inverse_clear_gap;
} OcclusionTap;

// A sample is compared with the same sample of other pixels.
typedef struct {
    OcclusionTap taps[PIXEL_SAMPLES][TAPS_PER_SAMPLE];
    int32_t reach; // of the farthest, in pixels; 0 without occlusion
} OcclusionTaps;

int32_t occlusion_reach(const Canvas *canvas, const SphereView *view);
OcclusionTaps occlusion_taps(const Canvas *canvas, const SphereView *view);

// The pixels whose depths a window needs. Spheres beyond the picture's edge shade it too.
SHARED_INLINE PixelBox box_widened(PixelBox box, int32_t reach) {
    const PixelBox wider = {box.left - reach, box.top - reach, box.right + reach,
                            box.bottom + reach};
    return wider;
}

END_C_API
