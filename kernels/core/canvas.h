// The surface that circles are painted on, and a circle's place on it.
//
// Canvas coordinates start at the picture's bottom-left corner, with y upward. One unit is one
// pixel, except under the classic rule (hard edges, the unit square in a square picture), where
// the picture is one unit wide so that every float32 rounding is the one that rule prescribes.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "kernels/core/api.h"
#include "kernels/core/shadings.h"

BEGIN_C_API

typedef enum { EDGES_SMOOTH, EDGES_HARD } Edges;
typedef enum { BLEND_OVER, BLEND_ADD, BLEND_DENSITY, BLEND_MEAN } Blend;

// Whether a blend sums red, green and blue ink, as well as alpha.
SHARED_INLINE bool blend_sums_colors(Blend blend) {
    return blend == BLEND_ADD || blend == BLEND_MEAN;
}

// Whether a blend finishes its pixels through a DensityMap.
SHARED_INLINE bool blend_maps_ink(Blend blend) {
    return blend == BLEND_DENSITY || blend == BLEND_MEAN;
}

// Red, green and blue run from 0 to 2 and alpha from 0 to 1, not premultiplied.
typedef struct {
    float red, green, blue, alpha;
} Color;

SHARED_INLINE bool colors_equal(Color a, Color b) {
    return a.red == b.red && a.green == b.green && a.blue == b.blue && a.alpha == b.alpha;
}

// A circle's place in canvas units. Make one with disc_place().
typedef struct {
    float x, y, radius;
    float radius_rest; // what a giant's radius loses in one float; 0 for any other circle
} Disc;

// Smooth circles under this radius in pixels are drawn by tiny_coverage().
#define TINY_RADIUS 1.5F
#define TINY_SPAN 1.9F // the width of its shape, in radii

// Past this radius in pixels, float32 would misplace an edge by over 1/200 of a pixel.
#define GIANT_RADIUS_PIXELS 32768.0F

typedef struct {
    uint32_t width, height;
    float pixel_size;   // canvas units per pixel
    float pixel_count;  // pixels per canvas unit
    float giant_radius; // GIANT_RADIUS_PIXELS in canvas units
    Edges edges;
    Blend blend;
    Color background_top, background_bottom; // equal for a solid background
} Canvas;

// Pixel columns [left, right) of rows [top, bottom), counted from the top-left corner.
typedef struct {
    int32_t left, top, right, bottom;
} PixelBox;

// A white canvas that blends with `over`. `shows_unit_square` says that the view is exactly
// 0,0,1,1; multiply lengths in pixels by canvas_units_per_pixel() whichever rule results.
Canvas canvas_make(uint32_t width, uint32_t height, Edges edges, bool shows_unit_square);

SHARED_INLINE double canvas_units_per_pixel(const Canvas *canvas) {
    return 1.0 / (double)canvas->pixel_count;
}

SHARED_INLINE uint32_t canvas_channels(const Canvas *canvas) {
    return canvas->background_top.alpha < 1 || canvas->background_bottom.alpha < 1 ? 4 : 3;
}

SHARED_INLINE float canvas_column_x(const Canvas *canvas, int32_t column) {
    return canvas->pixel_size * ((float)column + 0.5F);
}

SHARED_INLINE float canvas_row_y(const Canvas *canvas, int32_t row) {
    return canvas->pixel_size * ((float)((int32_t)canvas->height - row) - 0.5F);
}

SHARED_INLINE float float_clamp(float value, float low, float high) {
#ifdef __CUDA_ARCH__
    return fminf(fmaxf(value, low), high);
#else
    const float raised = value > low ? value : low; // fminf would be a library call
    return raised < high ? raised : high;
#endif
}

// `first` where `mask` is all ones, and `second` where it is 0. A plain choice between a new value
// and the old one becomes a branch around the store, which only AVX-512 could vectorise.
SHARED_INLINE float choose_float(uint32_t mask, float first, float second) {
    uint32_t a, b;
    memcpy(&a, &first, sizeof a);
    memcpy(&b, &second, sizeof b);
    a = (a & mask) | (b & ~mask);
    memcpy(&first, &a, sizeof a);
    return first;
}

// A disc in pixel columns and rows. It inks no pixel whose column or row is `reach` or more away.
typedef struct {
    float column, row, reach;
} Footprint;

SHARED_INLINE Footprint disc_footprint(const Canvas *canvas, Disc disc) {
    const float column = fmaf(disc.x, canvas->pixel_count, -0.5F);
    const float row = fmaf(disc.y, -canvas->pixel_count, (float)canvas->height - 0.5F);
    const float fringe = canvas->edges == EDGES_SMOOTH ? 0.5F : 0.0F;
    const float exact = fmaf(disc.radius, canvas->pixel_count, fringe);
    // The margin is several roundings' worth of the largest number involved.
    const float largest = fabsf(column) + fabsf(row) + exact + (float)canvas->height;
    const Footprint footprint = {column, row, fmaf(largest, 0x1p-21F, exact)};
    return footprint;
}

// The pixels of `window` that a disc may ink: never too few, and seldom too many.
SHARED_INLINE PixelBox disc_box(const Canvas *canvas, Disc disc, PixelBox window) {
    const Footprint footprint = disc_footprint(canvas, disc);
    const float column = footprint.column, row = footprint.row, reach = footprint.reach;
    const float left = (float)window.left, right = (float)window.right;
    const float top = (float)window.top, bottom = (float)window.bottom;
    const PixelBox box = {
        (int32_t)ceilf(float_clamp(column - reach, left, right)),
        (int32_t)ceilf(float_clamp(row - reach, top, bottom)),
        (int32_t)ceilf(float_clamp(column + reach, left, right)),
        (int32_t)ceilf(float_clamp(row + reach, top, bottom)),
    };
    return box;
}

SHARED_INLINE bool box_is_empty(PixelBox box) {
    return box.left >= box.right || box.top >= box.bottom;
}

END_C_API
