// An outline inside the rim of each of a layer's circles.
#pragma once

#include <stddef.h>

#include "kernels/core/canvas.h"

typedef struct {
    float width; // in canvas units; 0 for no outline
    Color color;
} Stroke;

SHARED_INLINE const Stroke *stroke_if_any(const Stroke *stroke) {
    return stroke->width > 0 ? stroke : NULL;
}

SHARED_INLINE bool strokes_equal(Stroke a, Stroke b) {
    return a.width == b.width && colors_equal(a.color, b.color);
}

// A stroked circle has two alphas. The one in its Color fades the fill and the outline together,
// and the fill's own is kept above the range of its blue, in steps that hold 8-bit alphas and
// tenths exactly. Blue keeps a thirtieth of a level.
#define FILL_ALPHA_STEPS 510.0F
#define BLUE_PER_FILL_STEP 4.0F

SHARED_INLINE Color stroked_color_of_fill(Color fill) {
    const float steps = (float)(int32_t)fmaf(1 - fill.alpha, FILL_ALPHA_STEPS, 0.5F);
    const Color color = {fill.red, fill.green, fmaf(steps, BLUE_PER_FILL_STEP, fill.blue), 1};
    return color;
}

SHARED_INLINE Color fill_of_stroked_color(Color color) {
    const float steps = (float)(int32_t)(color.blue * (1 / BLUE_PER_FILL_STEP));
    const Color fill = {color.red, color.green, fmaf(steps, -BLUE_PER_FILL_STEP, color.blue),
                        (FILL_ALPHA_STEPS - steps) / FILL_ALPHA_STEPS};
    return fill;
}
