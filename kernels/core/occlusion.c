#include "kernels/core/occlusion.h"

#include "kernels/core/portable_math.h"

// In typical radii. The nearest taps darken the creases between spheres, and the farthest hollows.
#define NEAREST_TAP 0.35
#define FARTHEST_TAP 9.0
#define CLEAR_GAP_RADII 8.0
#define CLEAR_GAP_LENGTHS 2.0

// As shares of the picture's shorter side. A mass of tiny spheres still shows its shape.
#define LEAST_REACH (1.0 / 64)
#define MOST_REACH (1.0 / 6)

#define GOLDEN_ANGLE 2.399963229728653

static double farthest_tap(const Canvas *canvas, const SphereView *view) {
    const double side = MIN_OF(canvas->width, canvas->height);
    const double wanted = fmax(FARTHEST_TAP * view->typical_radius, LEAST_REACH * side);
    return fmin(fmax(fmin(wanted, MOST_REACH * side), 2), MOST_OCCLUSION_REACH);
}

int32_t occlusion_reach(const Canvas *canvas, const SphereView *view) {
    return view->occlusion > 0 ? (int32_t)ceil(farthest_tap(canvas, view)) : 0;
}

// One spiral, whose distances grow evenly in ratio, is dealt out to a pixel's samples.
OcclusionTaps occlusion_taps(const Canvas *canvas, const SphereView *view) {
    OcclusionTaps all = {.reach = occlusion_reach(canvas, view)};
    const double radius = view->typical_radius, farthest = farthest_tap(canvas, view);
    const double nearest = fmax(fmin(NEAREST_TAP * radius, farthest / 8), 1);
    const int count = PIXEL_SAMPLES * TAPS_PER_SAMPLE;
    for (int i = 0; i < count; i++) {
        const double length = nearest * portable_pow(farthest / nearest, i / (count - 1.0));
        // Each sample's own taps turn by the golden angle, from its own quarter of the circle.
        const int sample = i % PIXEL_SAMPLES, turn = i / PIXEL_SAMPLES;
        const double angle = turn * GOLDEN_ANGLE + sample * (2 * M_PI / PIXEL_SAMPLES);
        const double x = round(length * portable_cos(angle)),
                     y = round(length * portable_sin(angle));
        const double gap = CLEAR_GAP_LENGTHS * length + CLEAR_GAP_RADII * radius;
        all.taps[sample][turn] =
            (OcclusionTap){(int32_t)x, (int32_t)-y,     (float)x, (float)y, (float)(x * x + y * y),
                           (float)gap, (float)(1 / gap)};
    }
    return all;
}
