// What the CPU and the GPU keep of each sample's nearest surface, and how they get it from a hit.
#pragma once

#include "kernels/core/sphere_light.h"

// Each has three fields of 10 bits, which costs the picture under half a level.
typedef struct {
    uint32_t normal; // never has WORD_IS_SPHERE
    uint32_t lit;
} PackedSurface;

enum { FIELD_BITS = 10, FIELD_MASK = (1 << FIELD_BITS) - 1 };
#define COLOR_STEPS 1020.0F // four to a level
#define NORMAL_STEPS 511.0F

SHARED_INLINE uint32_t triple_pack(Triple triple, float steps, float zero) {
    return (uint32_t)(int32_t)fmaf(triple.x, steps, zero + 0.5F) |
           (uint32_t)(int32_t)fmaf(triple.y, steps, zero + 0.5F) << FIELD_BITS |
           (uint32_t)(int32_t)fmaf(triple.z, steps, zero + 0.5F) << 2 * FIELD_BITS;
}

SHARED_INLINE Triple triple_unpack(uint32_t bits, float steps, float zero) {
    const float unit = 1 / steps;
    const Triple triple = {((float)(int32_t)(bits & FIELD_MASK) - zero) * unit,
                           ((float)(int32_t)(bits >> FIELD_BITS & FIELD_MASK) - zero) * unit,
                           ((float)(int32_t)(bits >> 2 * FIELD_BITS & FIELD_MASK) - zero) * unit};
    return triple;
}

SHARED_INLINE Triple normal_unpack(uint32_t bits) {
    return triple_unpack(bits, NORMAL_STEPS, NORMAL_STEPS);
}

SHARED_INLINE Triple lit_unpack(uint32_t bits) {
    return triple_unpack(bits, COLOR_STEPS, 0);
}

SHARED_INLINE Triple hit_normal(RayHit hit, Sphere sphere) {
    const float inverse = 1 / MAX_OF(sphere.radius, 0x1p-60F);
    const Triple normal = {real_clamp(hit.x * inverse, -1, 1), real_clamp(hit.y * inverse, -1, 1),
                           real_clamp(hit.z * inverse, -1, 1)};
    return normal;
}

// Pass `is_stroked` as a constant. Both ways give the same result for a stroke of no width.
SHARED_INLINE Triple hit_light(RayHit hit, Sphere sphere, Color color, Stroke stroke,
                               bool is_stroked) {
    const Triple lit = surface_light(color, hit_normal(hit, sphere));
    return is_stroked ? surface_stroked(lit, stroke, sphere, hit.off_ray2) : lit;
}

SHARED_INLINE PackedSurface hit_pack(RayHit hit, Sphere sphere, Color color, Stroke stroke,
                                     bool is_stroked) {
    const PackedSurface surface = {
        triple_pack(hit_normal(hit, sphere), NORMAL_STEPS, NORMAL_STEPS),
        triple_pack(hit_light(hit, sphere, color, stroke, is_stroked), COLOR_STEPS, 0)};
    return surface;
}

// What a translucent sphere adds to a pixel, whose samples have opaque surfaces at `depths`.
// The general way, with perspective, gives a parallel view's result too.
SHARED_INLINE SampleSum translucent_fragment(const Canvas *canvas, const SphereView *view,
                                             Sphere sphere, Color color, Stroke stroke,
                                             int32_t column, int32_t row, const float *depths) {
    SampleSum sum = samples_none();
    UNROLL(4)
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const RayHit hit = sphere_hit(view, sphere, sample_x(canvas, column, sample),
                                      sample_y(canvas, row, sample), true);
        const bool shows = hit.is_hit & (hit.depth < depths[sample]);
        sum = samples_add(sum, view, hit_light(hit, sphere, color, stroke, true), 1, hit.depth,
                          shows ? color.alpha : 0);
    }
    return sum;
}
