// Where a sample's ray meets a sphere, written once for the CPU and the GPU.
//
// Lengths are in pixels, as they appear in the plane through the camera's centre. x runs right and
// y up from the picture's middle, and depth runs away from the viewer, from that plane. The ray of
// the sample at (x, y) passes through (x, y) * (1 + depth * spread) at each depth. Where the eye is
// not in front of the middle, that shears space, and `lean` undoes the shear.
#pragma once

#include "kernels/core/canvas.h"

BEGIN_C_API

// What all the spheres of a frame share. With one, a frame's discs are those of disc_of_sphere().
typedef struct {
    float spread;         // 1 / the eye's distance; 0 for a parallel view
    float lean_x, lean_y; // the true slope of the ray through the picture's middle
    float near;           // the least depth that is drawn; -INFINITY for a parallel view
    float occlusion, fog; // strengths from 0 to 1
    float fog_start, fog_span;
    float typical_radius; // sets the reach of the occlusion; above 0
    bool has_translucent; // unless set, every sphere with any alpha is opaque
} SphereView;

typedef struct {
    float x, y, radius, depth;
    float scale; // 1 + depth * spread
} Sphere;

// A larger length could overflow when it is squared.
#define LARGEST_SPHERE_LENGTH 0x1p40

// Takes any doubles, with x and y as the canvas has them. What cannot be drawn gets no radius.
SHARED_INLINE Disc disc_of_sphere(double x, double y, double radius, double depth) {
    const bool is_drawn =
        (radius > 0) & (fabs(x) + fabs(y) + fabs(depth) + radius < LARGEST_SPHERE_LENGTH);
    const Disc disc = {is_drawn ? (float)x : -1, is_drawn ? (float)y : -1,
                       is_drawn ? (float)radius : 0, is_drawn ? (float)depth : 0};
    return disc;
}

// Adding 0 turns a depth of -0 into 0, so that depths compare as their bits do.
SHARED_INLINE Sphere sphere_of_disc(const Canvas *canvas, const SphereView *view, Disc disc) {
    const float depth = disc.radius_rest + 0.0F;
    const Sphere sphere = {disc.x - 0.5F * (float)canvas->width,
                           disc.y - 0.5F * (float)canvas->height, disc.radius, depth,
                           fmaf(depth, view->spread, 1)};
    return sphere;
}

SHARED_INLINE bool sphere_is_opaque(const SphereView *view, float alpha) {
    return alpha >= 1 || (alpha > 0 && !view->has_translucent);
}

SHARED_INLINE bool sphere_is_translucent(const SphereView *view, float alpha) {
    return alpha > 0 && !sphere_is_opaque(view, alpha);
}

// No hit lies nearer.
SHARED_INLINE float sphere_front(Sphere sphere) {
    return sphere.depth - sphere.radius;
}

// A pixel's samples lie on a rotated grid, so that no two share a row or a column. Hard edges put
// them all at its centre.
enum { PIXEL_SAMPLES = 4 };
#define FARTHEST_SAMPLE 0.375F

SHARED_INLINE float sample_x(const Canvas *canvas, int32_t column, int sample) {
    const float offset = canvas->edges == EDGES_HARD ? 0 : 0.25F * (float)sample - FARTHEST_SAMPLE;
    return (float)column + (0.5F + offset - 0.5F * (float)canvas->width);
}

SHARED_INLINE float sample_y(const Canvas *canvas, int32_t row, int sample) {
    const int place = (0x2031 >> 4 * sample) & 3;
    const float offset = canvas->edges == EDGES_HARD ? 0 : 0.25F * (float)place - FARTHEST_SAMPLE;
    return (0.5F * (float)canvas->height - 0.5F - offset) - (float)row;
}

typedef struct {
    bool is_hit;
    float depth;
    float x, y, z;  // from the sphere's centre to the hit
    float off_ray2; // the squared distance of that centre from the ray
} RayHit;

// All is measured from where the ray passes the centre's depth, so that a small sphere far from the
// eye loses no digits. Only the side that faces the eye is drawn. Pass `has_perspective` as a
// constant; both ways give the same result in a parallel view.
SHARED_INLINE RayHit sphere_hit(const SphereView *view, Sphere sphere, float x, float y,
                                bool has_perspective) {
    const float dx = fmaf(x, sphere.scale, -sphere.x), dy = fmaf(y, sphere.scale, -sphere.y);
    const float apart2 = fmaf(dx, dx, dy * dy), radius2 = sphere.radius * sphere.radius;
    if (!has_perspective) {
        const float room = radius2 - apart2, z = -sqrtf(MAX_OF(room, 0));
        const RayHit hit = {room > 0, MAX_OF(sphere.depth + z, sphere_front(sphere)), dx, dy, z,
                            apart2};
        return hit;
    }
    const float slope_x = fmaf(x, view->spread, view->lean_x);
    const float slope_y = fmaf(y, view->spread, view->lean_y);
    const float inverse = 1 / fmaf(slope_x, slope_x, fmaf(slope_y, slope_y, 1));
    const float across = fmaf(dx, slope_y, -dy * slope_x);
    const float off_ray2 = fmaf(across, across, apart2) * inverse, room = radius2 - off_ray2;
    const float z =
        fmaf(fmaf(dx, slope_x, dy * slope_y), -inverse, -sqrtf(MAX_OF(room, 0) * inverse));
    const float depth = MAX_OF(sphere.depth + z, sphere_front(sphere));
    const RayHit hit = {(bool)((room > 0) & (depth >= view->near)),
                        depth,
                        fmaf(z, slope_x, dx),
                        fmaf(z, slope_y, dy),
                        z,
                        off_ray2};
    return hit;
}

typedef struct {
    float low, high;
} SampleSpan;

// The part of `span` along one axis whose rays can meet a sphere. In perspective, a ray's plane
// passes within the radius where |place * scale - centre| <= radius * sqrt(1 + slope^2).
SHARED_INLINE SampleSpan span_narrowed(SampleSpan span, Sphere sphere, float centre, float spread,
                                       float lean) {
    const float slope =
        MAX_OF(fabsf(fmaf(span.low, spread, lean)), fabsf(fmaf(span.high, spread, lean)));
    const float reach =
        fmaf(sphere.radius * 1.001F, sqrtf(fmaf(slope, slope, 1)), fabsf(centre) * 0x1p-20F);
    const float size = MAX_OF(fabsf(sphere.scale), 0x1p-40F);
    const float middle = sphere.scale < 0 ? -centre : centre;
    const SampleSpan narrowed = {float_clamp((middle - reach) / size, span.low, span.high),
                                 float_clamp((middle + reach) / size, span.low, span.high)};
    return narrowed;
}

// The pixels of `window` in which a sphere may be hit: never too few, and seldom too many.
SHARED_INLINE PixelBox sphere_box(const Canvas *canvas, const SphereView *view, Sphere sphere,
                                  PixelBox window, bool has_perspective) {
    const float half_width = 0.5F * (float)canvas->width,
                half_height = 0.5F * (float)canvas->height;
    const float left = (float)window.left, right = (float)window.right;
    const float top = (float)window.top, bottom = (float)window.bottom;
    const float reach = fmaf(sphere.radius, 1.001F, (fabsf(sphere.x) + fabsf(sphere.y)) * 0x1p-20F);
    SampleSpan x = {sphere.x - reach, sphere.x + reach}, y = {sphere.y - reach, sphere.y + reach};
    if (has_perspective) {
        const SampleSpan across = {left - half_width - 1, right - half_width + 1};
        const SampleSpan up = {half_height - bottom - 1, half_height - top + 1};
        x = across;
        y = up;
        UNROLL(2)
        for (int pass = 0; pass < 2; pass++) {
            x = span_narrowed(x, sphere, sphere.x, view->spread, view->lean_x);
            y = span_narrowed(y, sphere, sphere.y, view->spread, view->lean_y);
        }
    }
    // With a little more for the roundings at the far side of the largest picture.
    const float before = 0.5F + FARTHEST_SAMPLE + 0x1p-6F, after = 1 - before;
    const bool is_drawn = (sphere.radius > 0) & (sphere.depth + sphere.radius >= view->near);
    const PixelBox box = {
        (int32_t)ceilf(float_clamp(x.low + half_width - before, left, right)),
        (int32_t)ceilf(float_clamp(half_height - y.high - before, top, bottom)),
        (int32_t)ceilf(float_clamp(is_drawn ? x.high + half_width - after : left, left, right)),
        (int32_t)ceilf(float_clamp(half_height - y.low - after, top, bottom)),
    };
    return box;
}

// While a slab is drawn, a sample's word says which of its spheres is nearest there. Afterwards it
// holds the surface's normal, and is lower. Among equal depths the lowest word wins, and slabs are
// drawn from the last, so that is always the last row.
#define WORD_IS_SPHERE 0x80000000U

SHARED_INLINE uint32_t word_of_sphere(uint32_t index) {
    return ~index;
}

SHARED_INLINE uint32_t sphere_of_word(uint32_t word) {
    return ~word;
}

END_C_API
