// Turns samples into pixels: occlusion, fog, the translucent spheres and the background.
#include "kernels/cuda/spheres/stages.cuh"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

namespace {

__global__ void __launch_bounds__(SPHERE_THREADS)
    finish_spheres(const __grid_constant__ SphereWindow window,
                   const __grid_constant__ OcclusionTaps taps,
                   const __grid_constant__ DrawTarget target) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int column = target.window.left + x, row = target.window.top + y;
    if (column >= target.window.right || row >= target.window.bottom)
        return;
    SampleSum sum = samples_none();
#pragma unroll 1
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const size_t index = window.index(sample, x + taps.reach, y + taps.reach);
        const uint2 *own = reinterpret_cast<const uint2 *>(window.keys + index), key = __ldg(own);
        if (key.y == NO_DEPTH)
            continue;
        const TapOrigin origin = tap_origin(&window.view, sample_x(&window.canvas, column, sample),
                                            sample_y(&window.canvas, row, sample),
                                            depth_of_bits(key.y), normal_unpack(key.x));
        float tap_sum = 0;
        if (taps.reach > 0) {
            uint32_t others[TAPS_PER_SAMPLE];
#pragma unroll
            for (int i = 0; i < TAPS_PER_SAMPLE; i++) {
                const OcclusionTap &tap = taps.taps[sample][i];
                others[i] = __ldg(&own[tap.rows * static_cast<int>(window.stride) + tap.columns].y);
            }
#pragma unroll
            for (int i = 0; i < TAPS_PER_SAMPLE; i++)
                tap_sum = tap_add(tap_sum, origin, &taps.taps[sample][i], depth_of_bits(others[i]));
        }
        sum = samples_add(sum, &window.view, lit_unpack(__ldg(window.lits + index)),
                          light_unoccluded(&window.view, tap_sum), origin.depth, 1);
    }
    if (window.translucent) {
        const float4 front = window.translucent[window.index(0, x + taps.reach, y + taps.reach)];
        sum = samples_over({{front.x, front.y, front.z}, front.w}, sum);
    }
    const uint32_t channels = canvas_channels(&window.canvas);
    const Pixels background = pixels_of_color(background_of_row(&window.canvas, row));
    levels_store(pixels_finish(pixels_of_color({sum.color.x, sum.color.y, sum.color.z, sum.alpha}),
                               background, channels == 4),
                 target.pixels + size_t{target.stride} * y + x * channels, channels);
}

} // namespace

cudaError_t launch_finish_spheres(const SphereWindow &window, const OcclusionTaps &taps,
                                  const DrawTarget &target, cudaStream_t stream) {
    const dim3 threads(WARP, SPHERE_THREADS / WARP);
    const dim3 blocks(DIVIDE_UP(box_width(target.window), threads.x),
                      DIVIDE_UP(box_height(target.window), threads.y));
    finish_spheres<<<blocks, threads, 0, stream>>>(window, taps, target);
    return cudaGetLastError();
}
