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

// In typical radii.
#define BLUR_RADII 0.25
#define BLUR_GAP_RADII 0.5

#define GOLDEN_ANGLE 2.399963229728653
// Multiples of these two fill a square evenly, however many are taken.
#define SPIRAL_TURN 0.7548776662466927
#define SPIRAL_STRETCH 0.5698402909980532

static double farthest_tap(const Canvas *canvas, const SphereView *view) {
    const double side = MIN_OF(canvas->width, canvas->height);
    const double wanted = fmax(FARTHEST_TAP * view->typical_radius, LEAST_REACH * side);
    return fmin(fmax(fmin(wanted, MOST_REACH * side), 2), MOST_OCCLUSION_REACH - MOST_BLUR_REACH);
}

int32_t occlusion_blur_reach(const SphereView *view) {
    return view->occlusion > 0 ? (int32_t)fmin(BLUR_RADII * view->typical_radius, MOST_BLUR_REACH)
                               : 0;
}

int32_t occlusion_reach(const Canvas *canvas, const SphereView *view) {
    return view->occlusion > 0
               ? (int32_t)ceil(farthest_tap(canvas, view)) + occlusion_blur_reach(view)
               : 0;
}

// A spiral, whose distances grow evenly in ratio, is dealt out to a pixel's samples.
OcclusionTaps occlusion_taps(const Canvas *canvas, const SphereView *view) {
    const double radius = view->typical_radius, farthest = farthest_tap(canvas, view);
    const double nearest = fmax(fmin(NEAREST_TAP * radius, farthest / 8), 1);
    OcclusionTaps all = {.blur_reach = occlusion_blur_reach(view),
                         .inverse_blur_gap = (float)(1 / (BLUR_GAP_RADII * radius)),
                         .reach = occlusion_reach(canvas, view)};
    const int count = PIXEL_SAMPLES * TAPS_PER_SAMPLE;
    for (int spiral = 0; spiral <= 2 * all.blur_reach; spiral++)
        for (int i = 0; i < count; i++) {
            const double place = i + fmod(0.5 + spiral * SPIRAL_STRETCH, 1);
            const double length = nearest * portable_pow(farthest / nearest, place / count);
            // Each sample's own taps turn by the golden angle, from its own quarter of the circle.
            const int sample = i % PIXEL_SAMPLES, turn = i / PIXEL_SAMPLES;
            const double angle = turn * GOLDEN_ANGLE +
                                 2 * M_PI * ((double)sample / PIXEL_SAMPLES + spiral * SPIRAL_TURN);
            all.steps[spiral][sample][turn] =
                (TapStep){(int8_t)round(length * portable_cos(angle)),
                          (int8_t)-round(length * portable_sin(angle))};
            const double gap = CLEAR_GAP_LENGTHS * length + CLEAR_GAP_RADII * radius;
            if (spiral == 0)
                all.gaps[sample][turn] = (ClearGap){(float)gap, (float)(1 / gap)};
        }
    return all;
}
