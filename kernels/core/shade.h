// Coverage, shading, blending and rounding, written once for every back end.
//
// Include a definition of Lanes first (see lanes_scalar.h). Pixels are identical everywhere because
// each step here is one IEEE operation: the build forbids the compiler to fuse or reorder them.
#pragma once

#include "kernels/core/frame.h"

#ifndef LANES_INLINE
#error "define Lanes before including shade.h"
#endif

// A disc with the per-circle arithmetic done.
typedef struct {
    float x, y, radius;
    float extra; // a giant's radius_rest; for any other, 1 / radius
} PreparedDisc;

// A circle's colour on some pixels, with its coverage in alpha. Only `reached` pixels take it.
typedef struct {
    Lanes red, green, blue, alpha;
    LaneMask reached;
} Fragment;

// Pixels part-way through front-to-back blending. Colour is premultiplied.
typedef struct {
    Lanes red, green, blue;
    Lanes clear; // the share of what lies behind that still shows
} Pixels;

// Finished pixels: truncating each value to an integer gives its 8-bit level.
typedef struct {
    Lanes red, green, blue, alpha;
} Levels;

// Hard flat circles never need their inverse radius, and are spared the division.
LANES_INLINE bool mode_needs_inverse_radius(DrawMode mode) {
    return mode.edges == EDGES_SMOOTH || mode.shading != SHADING_FLAT;
}

LANES_INLINE PreparedDisc disc_prepare(Disc disc, DrawMode mode) {
    PreparedDisc prepared = {disc.x, disc.y, disc.radius, disc.radius_rest};
    if (mode_needs_inverse_radius(mode) && disc.radius <= mode.giant_radius)
        prepared.extra = 1.0F / MAX_OF(disc.radius, 0x1p-60F); // its square must stay finite
    return prepared;
}

// How much of a pixel, `distance` from the middle of a strip `width` wide, lies in the strip.
LANES_INLINE Lanes strip_overlap(Lanes distance, Lanes width) {
    const Lanes reach = lanes_fma(width, lanes_all(0.5F), lanes_all(0.5F));
    return lanes_min(lanes_saturate(reach - lanes_abs(distance)), width);
}

// The exact overlap with a plus sign of the circle's area, so a tiny circle keeps all its ink
// wherever it lies. These proportions bring it closest to the circle: within 0.05 of a pixel.
LANES_INLINE Lanes tiny_coverage(Lanes dx, Lanes dy, Lanes radius) {
    const Lanes span = lanes_all(TINY_SPAN) * radius, arm = lanes_all(1.2155971F) * radius;
    const Lanes arm_y = strip_overlap(dy, arm);
    return lanes_fma(strip_overlap(dx, arm), strip_overlap(dy, span) - arm_y,
                     strip_overlap(dx, span) * arm_y);
}

// The classic rule rounds each square on its own.
LANES_INLINE LaneMask hard_covers(Lanes dx, Lanes dy, Lanes radius) {
    return lanes_at_most(dx * dx + dy * dy, radius * radius);
}

// A ramp one pixel wide that is linear in the squared distance. It needs no square root, holds
// the circle's area exactly, and is within 0.07 of a pixel's true coverage from TINY_RADIUS up.
LANES_INLINE Lanes ramp_coverage(Lanes distance2, PreparedDisc disc) {
    return lanes_saturate(lanes_fma(distance2, lanes_all(-0.5F * disc.extra),
                                    lanes_all(fmaf(disc.radius, 0.5F, 0.5F))));
}

// The same ramp, or the hard edge, in double precision.
LANES_INLINE Lanes giant_coverage(Lanes x, Lanes y, PreparedDisc disc, Edges edges) {
    float xs[LANE_COUNT], ys[LANE_COUNT], coverage[LANE_COUNT];
    lanes_store(xs, x);
    lanes_store(ys, y);
    const double radius = (double)disc.radius + (double)disc.extra;
    const double slope = (double)(0.5F / disc.radius);
    KEEP_ROLLED
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const double dx = (double)disc.x - (double)xs[lane];
        const double dy = (double)disc.y - (double)ys[lane];
        const float depth = (float)((radius * radius - (dx * dx + dy * dy)) * slope);
        coverage[lane] = edges == EDGES_HARD ? (float)(depth >= 0) : depth + 0.5F;
    }
    return lanes_saturate(lanes_load(coverage));
}

// A shading may change the colour and lower the alpha. q is the squared distance from the centre in
// radii, at most 1.
LANES_INLINE Fragment flat_shade(Fragment fragment, Lanes q) {
    (void)q;
    return fragment;
}

// Fades as exp(-4q) and turns blue toward the rim. The polynomials are minimax fits: exp(-q) to 2
// parts in 100,000, and the colour ramps 4 sqrt(q) - 1 and 4 sqrt(q) - 3 to a tenth of a level.
LANES_INLINE Fragment snow_shade(Fragment fragment, Lanes q) {
    Lanes fade = lanes_fma(q, lanes_all(0.0250101049F), lanes_all(-0.152665332F));
    fade = lanes_fma(q, fade, lanes_all(0.494862018F));
    fade = lanes_fma(q, fade, lanes_all(-0.999305301F));
    fade = lanes_fma(q, fade, lanes_all(0.999983879F));
    fade = fade * fade;

    Lanes inner = lanes_fma(q, lanes_all(34.1926583F), lanes_all(-25.2426602F));
    inner = lanes_fma(q, inner, lanes_all(10.4168029F));
    inner = lanes_saturate(lanes_fma(q, inner, lanes_all(-0.559325413F)));
    Lanes outer = lanes_fma(q, lanes_all(-0.747313989F), lanes_all(3.44755248F));
    outer = lanes_saturate(lanes_fma(q, outer, lanes_all(-1.70151616F)));

    fragment.red = lanes_fma(inner, fragment.red * lanes_all(-0.2F), fragment.red);
    fragment.green = lanes_fma(inner + outer, fragment.green * lanes_all(-0.1F), fragment.green);
    fragment.alpha = fragment.alpha * (fade * fade);
    return fragment;
}

// Fades as (1 - q)^3, which meets the rim with no slope or curvature.
LANES_INLINE Fragment soft_shade(Fragment fragment, Lanes q) {
    const Lanes rest = lanes_all(1) - q;
    fragment.alpha = fragment.alpha * (rest * rest * rest);
    return fragment;
}

// The mean of that kernel over a pixel, near enough. A small one would lose or gain ink between
// pixel centres, so it is lowered and widened by a pixel's own spread. A tiny one is drawn as a
// flat circle with the same ink and spread.
LANES_INLINE Fragment soft_smooth(Fragment fragment, Lanes dx, Lanes dy, Lanes distance2,
                                  PreparedDisc disc) {
    if (disc.radius < TINY_RADIUS) {
        const Lanes coverage = tiny_coverage(dx, dy, lanes_all(0.63245553F * disc.radius));
        fragment.alpha = fragment.alpha * lanes_all(0.625F) * coverage;
        return fragment;
    }
    const float inverse2 = disc.extra * disc.extra, height = fmaf(inverse2, -0.6F, 1);
    fragment.alpha = fragment.alpha * lanes_all(height);
    return soft_shade(fragment, lanes_saturate(distance2 * lanes_all(height * inverse2)));
}

LANES_INLINE Fragment fill_fragment(PreparedDisc disc, Color color, Lanes x, Lanes y,
                                    DrawMode mode) {
    const Lanes dx = lanes_all(disc.x) - x, dy = lanes_all(disc.y) - y;
    const Lanes distance2 =
        mode.edges == EDGES_HARD ? dx * dx + dy * dy : lanes_fma(dx, dx, dy * dy);
    const bool is_giant = disc.radius > mode.giant_radius;

    Fragment fragment = {lanes_all(color.red), lanes_all(color.green), lanes_all(color.blue),
                         lanes_all(color.alpha), lanes_at_most(lanes_all(0), lanes_all(0))};
    if (mode.shading == SHADING_SOFT && mode.edges == EDGES_SMOOTH && !is_giant)
        return soft_smooth(fragment, dx, dy, distance2, disc);
    if (is_giant)
        fragment.alpha = fragment.alpha * giant_coverage(x, y, disc, mode.edges);
    else if (mode.edges == EDGES_HARD)
        fragment.reached = hard_covers(dx, dy, lanes_all(disc.radius));
    else if (disc.radius < TINY_RADIUS)
        fragment.alpha = fragment.alpha * tiny_coverage(dx, dy, lanes_all(disc.radius));
    else
        fragment.alpha = fragment.alpha * ramp_coverage(distance2, disc);

    if (mode.shading == SHADING_FLAT)
        return fragment;
    const float inverse = is_giant ? 1.0F / disc.radius : disc.extra;
    const Lanes q = lanes_saturate(distance2 * lanes_all(inverse * inverse));
#define SHADE_IF_CHOSEN(id, name, ...) mode.shading == (id) ? name##_shade(fragment, q):
    return SHADINGS(SHADE_IF_CHOSEN) fragment;
}

// How much of each pixel a circle covers, whatever its shading and stroke. It inks no other pixel.
LANES_INLINE Lanes disc_coverage(PreparedDisc disc, Lanes x, Lanes y, DrawMode mode) {
    const Color opaque = {0, 0, 0, 1};
    mode.shading = SHADING_FLAT;
    const Fragment fragment = fill_fragment(disc, opaque, x, y, mode);
    return lanes_keep(fragment.reached, fragment.alpha);
}

// The coverage of the circle that a stroke surrounds.
LANES_INLINE Lanes inner_coverage(PreparedDisc disc, Lanes x, Lanes y, DrawMode mode) {
    Disc inner = {disc.x, disc.y, disc.radius - mode.stroke->width, 0};
    if (disc.radius > mode.giant_radius) {
        const double radius = (double)disc.radius - (double)mode.stroke->width + (double)disc.extra;
        inner.radius = (float)radius;
        inner.radius_rest = (float)(radius - (double)inner.radius);
    }
    return inner.radius > 0 ? disc_coverage(disc_prepare(inner, mode), x, y, mode) : lanes_all(0);
}

// The outline is painted over the fill, and the circle's alpha then fades both as one.
LANES_INLINE Fragment stroked_fragment(PreparedDisc disc, Color color, Lanes x, Lanes y,
                                       DrawMode mode) {
    const Color line = mode.stroke->color;
    const Lanes one = lanes_all(1), least = lanes_all(0x1p-60F); // so that no divisor is 0
    const Lanes outer = disc_coverage(disc, x, y, mode);
    const Lanes of_line =
        lanes_saturate(outer - inner_coverage(disc, x, y, mode)) * lanes_all(line.alpha);
    Fragment fragment = fill_fragment(disc, fill_of_stroked_color(color), x, y, mode);
    const Lanes of_fill = fragment.alpha * (one - lanes_divide(of_line, outer + least));
    const Lanes share = lanes_divide(of_line, of_line + of_fill + least), rest = one - share;
    fragment.red = lanes_fma(share, lanes_all(line.red), rest * fragment.red);
    fragment.green = lanes_fma(share, lanes_all(line.green), rest * fragment.green);
    fragment.blue = lanes_fma(share, lanes_all(line.blue), rest * fragment.blue);
    fragment.alpha = lanes_saturate(of_line + of_fill) * lanes_all(color.alpha);
    return fragment;
}

// What one circle contributes to the pixels whose centres are at (x, y).
LANES_INLINE Fragment disc_fragment(PreparedDisc disc, Color color, Lanes x, Lanes y,
                                    DrawMode mode) {
    return mode.stroke ? stroked_fragment(disc, color, x, y, mode)
                       : fill_fragment(disc, color, x, y, mode);
}

LANES_INLINE Pixels pixels_blank(void) {
    const Pixels pixels = {lanes_all(0), lanes_all(0), lanes_all(0), lanes_all(1)};
    return pixels;
}

LANES_INLINE LaneMask pixels_open(Pixels pixels, float closed_below) {
    return lanes_at_most(lanes_all(closed_below), pixels.clear);
}

// Blends a fragment behind what the `open` pixels already show.
LANES_INLINE Pixels pixels_paint_behind(Pixels pixels, LaneMask open, Fragment fragment) {
    const Lanes weight = lanes_keep(open & fragment.reached, pixels.clear * fragment.alpha);
    pixels.red = lanes_fma(weight, fragment.red, pixels.red);
    pixels.green = lanes_fma(weight, fragment.green, pixels.green);
    pixels.blue = lanes_fma(weight, fragment.blue, pixels.blue);
    pixels.clear = pixels.clear - weight;
    return pixels;
}

// The background of a row, premultiplied. A gradient is sampled at the row's lower edge, as the
// classic snow scene's is.
LANES_INLINE Color background_of_row(const Canvas *canvas, int32_t row) {
    const Color top = canvas->background_top, bottom = canvas->background_bottom;
    const float down = (float)(row + 1) * (1.0F / (float)canvas->height);
    const float red = top.red * top.alpha, green = top.green * top.alpha;
    const float blue = top.blue * top.alpha;
    const Color color = {fmaf(down, bottom.red * bottom.alpha - red, red),
                         fmaf(down, bottom.green * bottom.alpha - green, green),
                         fmaf(down, bottom.blue * bottom.alpha - blue, blue),
                         fmaf(down, bottom.alpha - top.alpha, top.alpha)};
    return color;
}

// A background as pixels_finish() takes it.
LANES_INLINE Pixels pixels_of_color(Color premultiplied) {
    const Pixels pixels = {lanes_all(premultiplied.red), lanes_all(premultiplied.green),
                           lanes_all(premultiplied.blue), lanes_all(1 - premultiplied.alpha)};
    return pixels;
}

LANES_INLINE Lanes level_of(Lanes value) {
    return lanes_fma(lanes_saturate(value), lanes_all(255), lanes_all(0.5F));
}

// Rounds to 8 bits, undoing premultiplication where the picture has an alpha channel.
LANES_INLINE Levels pixels_round(Pixels pixels, bool has_alpha) {
    const Lanes alpha = lanes_saturate(lanes_all(1) - pixels.clear);
    if (has_alpha) {
        const LaneMask shows = lanes_at_most(lanes_all(0.5F / 255), alpha);
        const Lanes divisor = alpha + lanes_all(0x1p-60F); // changes nothing but a zero
        const Lanes scale = lanes_keep(shows, lanes_divide(lanes_all(1), divisor));
        pixels.red = pixels.red * scale;
        pixels.green = pixels.green * scale;
        pixels.blue = pixels.blue * scale;
    }
    const Levels levels = {level_of(pixels.red), level_of(pixels.green), level_of(pixels.blue),
                           level_of(alpha)};
    return levels;
}

LANES_INLINE Levels pixels_finish(Pixels pixels, Pixels background, bool has_alpha) {
    pixels.red = lanes_fma(pixels.clear, background.red, pixels.red);
    pixels.green = lanes_fma(pixels.clear, background.green, pixels.green);
    pixels.blue = lanes_fma(pixels.clear, background.blue, pixels.blue);
    pixels.clear = pixels.clear * background.clear;
    return pixels_round(pixels, has_alpha);
}

// Writes the first lane's pixel. Back ends with wider lanes pack theirs with vector instructions.
LANES_INLINE void levels_store(Levels levels, uint8_t *pixel, uint32_t channels) {
    const Lanes each[] = {levels.red, levels.green, levels.blue, levels.alpha};
    for (uint32_t channel = 0; channel < 4; channel++) {
        float values[LANE_COUNT];
        lanes_store(values, each[channel]);
        if (channel < channels)
            pixel[channel] = (uint8_t)values[0];
    }
}
