// What the kernels that draw spheres are given. docs/renderer.md has the design.
#pragma once

#include "kernels/core/sphere_surface.h"
#include "kernels/cuda/spheres/tuning.cuh"
#include "kernels/cuda/stages.cuh"

// A depth above a word (see sphere.h), so that one atomic minimum finds the nearest surface.
typedef unsigned long long SampleKey;
constexpr uint32_t NO_DEPTH = UINT32_MAX;

// Ordered as the depths are. Bytes of 0xFF stand for none, so that a memset clears them.
__device__ inline uint32_t bits_of_depth(float depth) {
    const uint32_t bits = __float_as_uint(depth);
    return bits ^ (static_cast<uint32_t>(static_cast<int32_t>(bits) >> 31) | 0x80000000U);
}

__device__ inline float depth_of_bits(uint32_t bits) {
    return __uint_as_float(min(bits, bits_of_depth(INFINITY)) ^
                           (bits >> 31 ? 0x80000000U : UINT32_MAX));
}

struct SphereCounts {
    uint32_t for_group, for_warp, for_many;
};

struct SphereWindow {
    Canvas canvas;
    SphereView view;
    PixelBox widened;
    uint32_t stride, rows; // of each plane, which covers `widened` in whole patches

    SampleKey *keys;        // [PIXEL_SAMPLES][rows][stride]
    uint32_t *lits;         // the same
    float *tap_sums;        // the same, or null where there is no blur
    float *blurred_across;  // the same
    uint32_t *patch_depths; // the farthest in each, as bits
    uint32_t *patch_flags;  // 0 where a patch was drawn in since its depth was found
    uint32_t *fronts;       // the nearest centre in each square, as bits
    float4 *translucent;    // [rows][stride], or null
    SphereCounts *counts;   // of `list`
    // An item for each sphere of a slab. It holds a translucent one's box. For opaque ones, x lists
    // those for groups, and y those for warps, with those for many warps from its end.
    uint2 *list;

    // Columns and rows are counted from the corner of `widened`.
    __device__ size_t index(int sample, int column, int row) const {
        return size_t{sample * rows + row} * stride + column;
    }

    __device__ uint32_t patch(int patch_column, int patch_row) const {
        return patch_row * (stride / PATCH_COLUMNS) + patch_column;
    }

    __device__ Sphere load_sphere(const DeviceCircles &circles, uint32_t number) const {
        return sphere_of_disc(&canvas, &view, load_disc(circles, number));
    }

    __device__ PixelBox box_of(Sphere sphere, bool has_perspective) const {
        const PixelBox box = sphere_box(&canvas, &view, sphere, widened, has_perspective);
        return {box.left - widened.left, box.top - widened.top, box.right - widened.left,
                box.bottom - widened.top};
    }

    __device__ RayHit hit(Sphere sphere, int sample, int column, int row,
                          bool has_perspective) const {
        return sphere_hit(&view, sphere, sample_x(&canvas, widened.left + column, sample),
                          sample_y(&canvas, widened.top + row, sample), has_perspective);
    }
};

// Draws a slab's opaque spheres, and lights the samples that they have won.
cudaError_t launch_opaque_spheres(const SphereWindow &window, const DeviceCircles &circles,
                                  Stroke stroke, cudaStream_t stream);

// After all opaque ones, and slab by slab from the front.
cudaError_t launch_translucent_spheres(const SphereWindow &window, const DeviceCircles &circles,
                                       Stroke stroke, float closed_below, cudaStream_t stream);

cudaError_t launch_finish_spheres(const SphereWindow &window, const OcclusionTaps &taps,
                                  const DrawTarget &target, cudaStream_t stream);
