// The serial painter's spheres: each is tried against every sample near it, in double precision.
//
// A sample may lie on an edge: an outline, the near plane, or where two surfaces meet. Rounding
// decides what it sees there, so within these margins the painter takes float32's decision.
#include <stdlib.h>

#include "kernels/core/memory.h"
#include "kernels/serial.h"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

#define SPHERE_REAL double
#include "kernels/core/sphere_light.h"

#define OUTLINE_MARGIN 0x1p-16 // of the squared radius
#define DEPTH_MARGIN 0x1p-8    // of the radius
#define DEPTH_ROUNDING 0x1p-20 // of the depth

enum { SPHERES_PER_READ = 2048 };

typedef struct {
    double depth; // infinite where nothing is hit
    double margin;
    float float_depth;
    Triple normal, lit;
    double tap_sum, blurred_across;
} ExactSurface;

typedef struct {
    const Frame *frame;
    PixelBox window, widened;
    ExactSurface *surfaces; // for each sample of `widened`
    SampleSum *sums;        // for each pixel of `window`
} SpherePainter;

static ExactSurface *surfaces_at(const SpherePainter *painter, int32_t column, int32_t row) {
    const PixelBox box = painter->widened;
    const size_t pixel =
        (size_t)(row - box.top) * (size_t)(box.right - box.left) + (size_t)(column - box.left);
    return painter->surfaces + pixel * PIXEL_SAMPLES;
}

static SampleSum *sum_at(const SpherePainter *painter, int32_t column, int32_t row) {
    const PixelBox box = painter->window;
    return painter->sums + (size_t)(row - box.top) * (size_t)(box.right - box.left) +
           (size_t)(column - box.left);
}

// Solves |start + t * ray| = radius, where `start` leads from the centre to the ray at its depth.
static bool find_surface(const SphereView *view, Sphere sphere, Color color, Stroke stroke, float x,
                         float y, ExactSurface *surface) {
    const double start[] = {(double)x * sphere.scale - sphere.x,
                            (double)y * sphere.scale - sphere.y};
    const double ray[] = {(double)x * view->spread + view->lean_x,
                          (double)y * view->spread + view->lean_y};
    const double radius = sphere.radius, radius2 = radius * radius;
    const double ray2 = ray[0] * ray[0] + ray[1] * ray[1] + 1;
    const double nearest = -(start[0] * ray[0] + start[1] * ray[1]) / ray2;
    const double off_ray2 =
        fmax(start[0] * start[0] + start[1] * start[1] - nearest * nearest * ray2, 0);
    if (off_ray2 > radius2 * (1 + OUTLINE_MARGIN))
        return false;
    const double t = nearest - sqrt(fmax(radius2 - off_ray2, 0) / ray2);
    const RayHit rounded = sphere_hit(view, sphere, x, y, view->spread != 0);
    surface->depth = sphere.depth + t;
    surface->margin = DEPTH_MARGIN * radius + DEPTH_ROUNDING * fabs(surface->depth);
    surface->float_depth = rounded.depth;
    surface->normal =
        (Triple){(start[0] + t * ray[0]) / radius, (start[1] + t * ray[1]) / radius, t / radius};
    surface->lit = surface_stroked(surface_light(color, surface->normal), stroke, sphere, off_ray2);
    const bool is_on_edge = off_ray2 > radius2 * (1 - OUTLINE_MARGIN) ||
                            fabs(surface->depth - view->near) < surface->margin;
    return is_on_edge ? rounded.is_hit : surface->depth >= view->near;
}

static bool is_nearer(const ExactSurface *a, const ExactSurface *b) {
    return fabs(a->depth - b->depth) < a->margin + b->margin ? a->float_depth < b->float_depth
                                                             : a->depth < b->depth;
}

// Loose, so that a fault in sphere_box() shows.
static PixelBox generous_box(const SpherePainter *painter, Sphere sphere, PixelBox window) {
    const Canvas *canvas = &painter->frame->canvas;
    const SphereView *view = painter->frame->spheres;
    const double slope =
        hypot((double)view->lean_x, (double)view->lean_y) +
        view->spread * (hypot(canvas->width, canvas->height) / 2 + 2 * MOST_OCCLUSION_REACH);
    const double scale = sphere.scale == 0 ? 0x1p-60 : sphere.scale;
    const double reach = 1.01 * sphere.radius * hypot(1, slope) / fabs(scale) + 2;
    const double column = canvas->width / 2.0 + sphere.x / scale,
                 row = canvas->height / 2.0 - sphere.y / scale;
    return (PixelBox){(int32_t)real_clamp(column - reach, window.left, window.right),
                      (int32_t)real_clamp(row - reach, window.top, window.bottom),
                      (int32_t)real_clamp(column + reach, window.left, window.right),
                      (int32_t)real_clamp(row + reach, window.top, window.bottom)};
}

// An opaque sphere takes the samples where nothing is nearer. A translucent one is blended over
// the pixels, by the samples where it is nearer than all opaque ones.
static void paint_sphere(const SpherePainter *painter, Sphere sphere, Color color, Stroke stroke,
                         bool is_opaque) {
    const Canvas *canvas = &painter->frame->canvas;
    const SphereView *view = painter->frame->spheres;
    const PixelBox box =
        generous_box(painter, sphere, is_opaque ? painter->widened : painter->window);
    for (int32_t row = box.top; row < box.bottom; row++)
        for (int32_t column = box.left; column < box.right; column++) {
            ExactSurface *nearest = surfaces_at(painter, column, row), surface;
            SampleSum fragment = samples_none();
            for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
                if (!find_surface(view, sphere, color, stroke, sample_x(canvas, column, sample),
                                  sample_y(canvas, row, sample), &surface))
                    continue;
                if (is_opaque && !is_nearer(&nearest[sample], &surface))
                    nearest[sample] = surface;
                else if (!is_opaque && is_nearer(&surface, &nearest[sample]))
                    fragment =
                        samples_add(fragment, view, surface.lit, 1, surface.depth, color.alpha);
            }
            if (!is_opaque)
                *sum_at(painter, column, row) =
                    samples_over(fragment, *sum_at(painter, column, row));
        }
}

static void paint_layers(const SpherePainter *painter, bool are_opaque) {
    const Frame *frame = painter->frame;
    Disc discs[SPHERES_PER_READ];
    Color colors[SPHERES_PER_READ];
    for (const Layer *layer = frame->layers; layer < frame->layers + frame->layer_count; layer++)
        for (uint64_t first = 0; first < layer->count; first += SPHERES_PER_READ) {
            const size_t count = (size_t)MIN_OF(layer->count - first, SPHERES_PER_READ);
            frame_read(frame, layer->first + first, count, discs, colors);
            for (size_t i = 0; i < count; i++)
                if (discs[i].radius > 0 && (are_opaque ? sphere_is_opaque : sphere_is_translucent)(
                                               frame->spheres, colors[i].alpha))
                    paint_sphere(painter, sphere_of_disc(&frame->canvas, frame->spheres, discs[i]),
                                 colors[i], layer->stroke, are_opaque);
        }
}

static TapOrigin origin_at(const SpherePainter *painter, int32_t column, int32_t row, int sample) {
    const Canvas *canvas = &painter->frame->canvas;
    const ExactSurface *surface = &surfaces_at(painter, column, row)[sample];
    return tap_origin(painter->frame->spheres, sample_x(canvas, column, sample),
                      sample_y(canvas, row, sample), surface->depth, surface->normal);
}

static void sum_taps(const SpherePainter *painter, const OcclusionTaps *taps, int32_t column,
                     int32_t row) {
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        ExactSurface *surface = &surfaces_at(painter, column, row)[sample];
        surface->tap_sum = 0;
        if (taps->reach == 0 || isinf(surface->depth))
            continue;
        const TapOrigin origin = origin_at(painter, column, row, sample);
        for (int i = 0; i < TAPS_PER_SAMPLE; i++) {
            const OcclusionTap tap = occlusion_tap(taps, spiral_of_row(taps, row), sample, i);
            surface->tap_sum =
                tap_add(surface->tap_sum, origin, tap,
                        surfaces_at(painter, column + tap.columns, row + tap.rows)[sample].depth);
        }
    }
}

static double blur_taps(const SpherePainter *painter, const OcclusionTaps *taps, int32_t column,
                        int32_t row, int sample, bool is_down) {
    if (isinf(surfaces_at(painter, column, row)[sample].depth))
        return 0;
    const TapOrigin origin = origin_at(painter, column, row, sample);
    BlurSum sum = {0, 0};
    for (int32_t step = -taps->blur_reach; step <= taps->blur_reach; step++) {
        const int32_t columns = is_down ? 0 : step, rows = is_down ? step : 0;
        const ExactSurface *other = &surfaces_at(painter, column + columns, row + rows)[sample];
        sum = blur_add(sum, origin, taps->inverse_blur_gap, columns, rows, other->depth,
                       is_down ? other->blurred_across : other->tap_sum);
    }
    return blur_mean(sum);
}

static SampleSum light_pixel(const SpherePainter *painter, const OcclusionTaps *taps,
                             int32_t column, int32_t row) {
    const SphereView *view = painter->frame->spheres;
    SampleSum sum = samples_none();
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const ExactSurface *surface = &surfaces_at(painter, column, row)[sample];
        if (isinf(surface->depth))
            continue;
        sum =
            samples_add(sum, view, surface->lit,
                        light_unoccluded(view, blur_taps(painter, taps, column, row, sample, true)),
                        surface->depth, 1);
    }
    return sum;
}

// `pixels` starts at the window's top-left corner.
static void paint_window(const SpherePainter *painter, const OcclusionTaps *taps,
                         const Image *pixels) {
    const PixelBox window = painter->window, widened = painter->widened;
    const Canvas *canvas = &painter->frame->canvas;
    for (ExactSurface *surface = painter->surfaces;
         surface < surfaces_at(painter, widened.left, widened.bottom); surface++)
        *surface = (ExactSurface){.depth = INFINITY, .float_depth = INFINITY};
    paint_layers(painter, true);
    const PixelBox tapped = box_widened(window, taps->blur_reach);
    for (int32_t row = tapped.top; row < tapped.bottom; row++) {
        for (int32_t column = tapped.left; column < tapped.right; column++)
            sum_taps(painter, taps, column, row);
        for (int32_t column = window.left; column < window.right; column++)
            for (int sample = 0; sample < PIXEL_SAMPLES; sample++)
                surfaces_at(painter, column, row)[sample].blurred_across =
                    blur_taps(painter, taps, column, row, sample, false);
    }
    for (int32_t row = window.top; row < window.bottom; row++)
        for (int32_t column = window.left; column < window.right; column++)
            *sum_at(painter, column, row) = light_pixel(painter, taps, column, row);
    if (painter->frame->spheres->has_translucent)
        paint_layers(painter, false);
    for (int32_t row = window.top; row < window.bottom; row++) {
        const Pixels background = pixels_of_color(background_of_row(canvas, row));
        uint8_t *pixel = image_row(pixels, (uint32_t)(row - window.top));
        for (int32_t column = window.left; column < window.right;
             column++, pixel += pixels->channels) {
            const SampleSum sum = *sum_at(painter, column, row);
            const Color color = {(float)sum.color.x, (float)sum.color.y, (float)sum.color.z,
                                 (float)sum.alpha};
            levels_store(pixels_finish(pixels_of_color(color), background, pixels->channels == 4),
                         pixel, pixels->channels);
        }
    }
}

bool serial_paint_spheres(const Frame *frame, uint32_t first_row, const Image *band, Error *error) {
    enum { WINDOW_SIDE = 768 }; // which takes about 300 MB with the widest margin
    const OcclusionTaps taps = occlusion_taps(&frame->canvas, frame->spheres);
    const size_t columns = MIN_OF(band->width, WINDOW_SIDE), rows = MIN_OF(band->rows, WINDOW_SIDE);
    const size_t margins = 2 * (size_t)taps.reach;
    SpherePainter painter = {frame,
                             .surfaces = memory_bulk((columns + margins) * (rows + margins),
                                                     PIXEL_SAMPLES * sizeof(ExactSurface), error),
                             .sums = memory_bulk(columns * rows, sizeof(SampleSum), error)};
    const bool has_memory = painter.surfaces && painter.sums;
    for (uint32_t top = 0; has_memory && top < band->rows; top += WINDOW_SIDE)
        for (uint32_t left = 0; left < band->width; left += WINDOW_SIDE) {
            painter.window =
                (PixelBox){(int32_t)left, (int32_t)(first_row + top),
                           (int32_t)MIN_OF(left + WINDOW_SIDE, band->width),
                           (int32_t)(first_row + MIN_OF(top + WINDOW_SIDE, band->rows))};
            painter.widened = box_widened(painter.window, taps.reach);
            Image corner = *band;
            corner.pixels = image_row(band, top) + (size_t)left * band->channels;
            paint_window(&painter, &taps, &corner);
        }
    free(painter.surfaces);
    free(painter.sums);
    return has_memory;
}
