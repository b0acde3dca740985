// The light on a sphere's surface: lamps, outline, ambient occlusion and fog.
//
// The CPU and the GPU compute it in float32, one IEEE operation at a time. The serial painter
// defines SPHERE_REAL as double. Nothing here jumps as its inputs change, so the two stay close.
#pragma once

#include "kernels/core/occlusion.h"
#include "kernels/core/stroke.h"

#ifndef SPHERE_REAL
#define SPHERE_REAL float
#endif
typedef SPHERE_REAL Real;

// A normal, with z away from the viewer; or red, green and blue.
typedef struct {
    Real x, y, z;
} Triple;

// Premultiplied.
typedef struct {
    Triple color;
    Real alpha;
} SampleSum;

SHARED_INLINE Real real_fma(Real a, Real b, Real c) {
    return sizeof(Real) == sizeof(float) ? (Real)fmaf((float)a, (float)b, (float)c) : a * b + c;
}

SHARED_INLINE Real real_sqrt(Real a) {
    return sizeof(Real) == sizeof(float) ? (Real)sqrtf((float)a) : (Real)sqrt(a);
}

SHARED_INLINE Real real_clamp(Real a, Real low, Real high) {
    const Real raised = MAX_OF(a, low);
    return MIN_OF(raised, high);
}

SHARED_INLINE Real triple_dot(Triple a, Real x, Real y, Real z) {
    return real_fma(a.x, x, real_fma(a.y, y, a.z * z));
}

// One lamp is at the eye, and one above and to the left of it, which also gives the highlight.
SHARED_INLINE Triple surface_light(Color color, Triple normal) {
    const Real key = triple_dot(normal, -0.408F, 0.561F, -0.720F);
    // Shade only darkens, so dark colours get more light, to keep their hue and their relief.
    const float warm = MAX_OF(color.red, color.green), brightest = MAX_OF(warm, color.blue);
    const Real gain = real_fma(-0.7F, MIN_OF(brightest, 1), 1.62F);
    const Real light =
        gain * real_fma(0.38F, MAX_OF(key, 0), real_fma(0.36F, MAX_OF(-normal.z, 0), 0.40F));
    Real gloss = real_clamp(triple_dot(normal, -0.220F, 0.302F, -0.927F), 0.5F, 1);
    UNROLL(6)
    for (int squaring = 0; squaring < 6; squaring++)
        gloss *= gloss;
    gloss *= 0.25F;
    const Triple lit = {real_clamp(real_fma(color.red, light, gloss), 0, 1),
                        real_clamp(real_fma(color.green, light, gloss), 0, 1),
                        real_clamp(real_fma(color.blue, light, gloss), 0, 1)};
    return lit;
}

// The outline is as wide in the picture at any depth, and its inner edge is a ramp of one pixel.
SHARED_INLINE Triple surface_stroked(Triple lit, Stroke stroke, Sphere sphere, Real off_ray2) {
    const Real inside = (sphere.radius - real_sqrt(off_ray2)) / MAX_OF(sphere.scale, 0x1p-10F);
    const Real share =
        real_clamp(stroke.width + 0.5F - inside, 0, MIN_OF(stroke.width, 1)) * stroke.color.alpha;
    const Triple stroked = {real_fma(share, MIN_OF(stroke.color.red, 1) - lit.x, lit.x),
                            real_fma(share, MIN_OF(stroke.color.green, 1) - lit.y, lit.y),
                            real_fma(share, MIN_OF(stroke.color.blue, 1) - lit.z, lit.z)};
    return stroked;
}

// What a sample's taps need to know of its surface.
typedef struct {
    Real normal_x, normal_y, normal_along_ray;
    Real depth, inverse_scale;
} TapOrigin;

SHARED_INLINE TapOrigin tap_origin(const SphereView *view, float x, float y, Real depth,
                                   Triple normal) {
    const Real slope_x = real_fma(x, view->spread, view->lean_x);
    const Real slope_y = real_fma(y, view->spread, view->lean_y);
    const Real scale = real_fma(depth, view->spread, 1);
    const TapOrigin origin = {normal.x, normal.y, triple_dot(normal, slope_x, slope_y, 1), depth,
                              1 / MAX_OF(scale, 0x1p-10F)};
    return origin;
}

// Adds the share of the sky's light that a tap's surface takes in its direction, by the angle at
// which it rises above the sample's own plane. The share levels off toward a right angle, or a
// sphere would be darkest where it faces the eye. `depth` may be infinite.
SHARED_INLINE Real tap_add(Real sum, TapOrigin origin, OcclusionTap tap, Real depth) {
    const Real step =
        real_clamp((depth - origin.depth) * origin.inverse_scale, -tap.gap.length, tap.gap.length);
    const Real rise = real_fma(step, origin.normal_along_ray,
                               real_fma(origin.normal_x, tap.x, origin.normal_y * tap.y));
    const Real above = MAX_OF(rise, 0), gap = step * tap.gap.inverse;
    const Real sine2 = above * above / real_fma(step, step, tap.length2), taken = MIN_OF(sine2, 1);
    return real_fma(taken * (2 - taken), real_fma(-gap, gap, 1), sum);
}

typedef struct {
    Real weighted, weight;
} BlurSum;

// Adds the tap sum of the sample so many pixels right and below, as far as that lies on the same
// surface. `depth` may be infinite, but `tap_sum` may not.
SHARED_INLINE BlurSum blur_add(BlurSum sum, TapOrigin origin, float inverse_gap, int32_t columns,
                               int32_t rows, Real depth, Real tap_sum) {
    const Real step = real_clamp((depth - origin.depth) * origin.inverse_scale, -0x1p50F, 0x1p50F);
    const Real rise =
        real_fma(step, origin.normal_along_ray,
                 real_fma(origin.normal_x, (Real)columns, origin.normal_y * (Real)-rows));
    const Real apart = real_fma(16 * rise, rise, 0.25F * step * step) * inverse_gap * inverse_gap;
    const Real weight = real_clamp(2 - apart, 0, 1);
    const BlurSum more = {real_fma(weight, tap_sum, sum.weighted), sum.weight + weight};
    return more;
}

// A sample's own sum gives it a weight of 1, unless it sees nothing.
SHARED_INLINE Real blur_mean(BlurSum sum) {
    return sum.weighted / MAX_OF(sum.weight, 1);
}

// The share of a sample's light that its taps leave. A little occlusion takes none, so that the
// outside of a packing keeps its colours.
SHARED_INLINE Real light_unoccluded(const SphereView *view, Real tap_sum) {
    const Real open = real_clamp(real_fma(tap_sum, (Real)(-0.72 / TAPS_PER_SAMPLE), 1.08F), 0, 1);
    return real_fma(view->occlusion, real_fma(open * open, open, -1), 1);
}

// Fog lets the background through, so it suits any background, a transparent one too.
SHARED_INLINE SampleSum samples_add(SampleSum sum, const SphereView *view, Triple lit, Real light,
                                    Real depth, Real alpha) {
    const Real fogged = real_clamp((depth - view->fog_start) / MAX_OF(view->fog_span, 1), 0, 1);
    const Real weight = real_fma(-view->fog, fogged, 1) * alpha * (Real)(1.0 / PIXEL_SAMPLES);
    const Real shown = weight * light;
    const SampleSum more = {{real_fma(shown, lit.x, sum.color.x),
                             real_fma(shown, lit.y, sum.color.y),
                             real_fma(shown, lit.z, sum.color.z)},
                            sum.alpha + weight};
    return more;
}

SHARED_INLINE SampleSum samples_none(void) {
    const SampleSum none = {{0, 0, 0}, 0};
    return none;
}

SHARED_INLINE SampleSum samples_over(SampleSum front, SampleSum back) {
    const Real clear = 1 - front.alpha;
    const SampleSum both = {{real_fma(clear, back.color.x, front.color.x),
                             real_fma(clear, back.color.y, front.color.y),
                             real_fma(clear, back.color.z, front.color.z)},
                            real_fma(clear, back.alpha, front.alpha)};
    return both;
}
