// Turns samples into pixels: occlusion, fog, the translucent spheres and the background.
#include "kernels/cuda/spheres/stages.cuh"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/shade.h"

namespace {

// `own` is the key of the sample, which lies in that row of the picture.
__device__ float sum_taps(const SphereWindow &window, const OcclusionTaps &taps, const uint2 *own,
                          int row, int sample, TapOrigin origin) {
    const int spiral = spiral_of_row(&taps, row);
    uint32_t others[TAPS_PER_SAMPLE];
#pragma unroll
    for (int i = 0; i < TAPS_PER_SAMPLE; i++) {
        const OcclusionTap tap = occlusion_tap(&taps, spiral, sample, i);
        others[i] = __ldg(&own[tap.rows * static_cast<int>(window.stride) + tap.columns].y);
    }
    float sum = 0;
#pragma unroll
    for (int i = 0; i < TAPS_PER_SAMPLE; i++)
        sum =
            tap_add(sum, origin, occlusion_tap(&taps, spiral, sample, i), depth_of_bits(others[i]));
    return sum;
}

__device__ float blur_tap_sums(const SphereWindow &window, const OcclusionTaps &taps, bool is_down,
                               const uint2 *own, const float *stored, TapOrigin origin) {
    BlurSum sum = {0, 0};
    for (int step = -taps.blur_reach; step <= taps.blur_reach; step++) {
        const int offset = is_down ? step * static_cast<int>(window.stride) : step;
        sum = blur_add(sum, origin, taps.inverse_blur_gap, is_down ? 0 : step, is_down ? step : 0,
                       depth_of_bits(__ldg(&own[offset].y)), __ldg(stored + offset));
    }
    return blur_mean(sum);
}

__device__ TapOrigin origin_of_key(const SphereWindow &window, uint2 key, int column, int row,
                                   int sample) {
    return tap_origin(&window.view, sample_x(&window.canvas, column, sample),
                      sample_y(&window.canvas, row, sample), depth_of_bits(key.y),
                      normal_unpack(key.x));
}

// Sums the taps of each sample in `box`, or blurs those sums across.
template <bool BLURS>
__global__ void __launch_bounds__(SPHERE_THREADS)
    store_tap_sums(const __grid_constant__ SphereWindow window,
                   const __grid_constant__ OcclusionTaps taps, PixelBox box) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int column = box.left + x, row = box.top + y;
    if (column >= box.right || row >= box.bottom)
        return;
#pragma unroll 1
    for (int sample = 0; sample < PIXEL_SAMPLES; sample++) {
        const size_t index =
            window.index(sample, column - window.widened.left, row - window.widened.top);
        const uint2 *own = reinterpret_cast<const uint2 *>(window.keys + index), key = __ldg(own);
        float sum = 0;
        if (key.y != NO_DEPTH) {
            const TapOrigin origin = origin_of_key(window, key, column, row, sample);
            sum = BLURS ? blur_tap_sums(window, taps, false, own, window.tap_sums + index, origin)
                        : sum_taps(window, taps, own, row, sample, origin);
        }
        (BLURS ? window.blurred_across : window.tap_sums)[index] = sum;
    }
}

dim3 blocks_over(PixelBox box, dim3 threads) {
    return dim3(DIVIDE_UP(box_width(box), threads.x), DIVIDE_UP(box_height(box), threads.y));
}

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
        const TapOrigin origin = origin_of_key(window, key, column, row, sample);
        float tap_sum = 0;
        if (window.tap_sums)
            tap_sum = blur_tap_sums(window, taps, true, own, window.blurred_across + index, origin);
        else if (taps.reach > 0)
            tap_sum = sum_taps(window, taps, own, row, sample, origin);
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
    if (window.tap_sums) {
        const PixelBox wider = box_widened(target.window, taps.blur_reach);
        const PixelBox taller = {target.window.left, wider.top, target.window.right, wider.bottom};
        store_tap_sums<false>
            <<<blocks_over(wider, threads), threads, 0, stream>>>(window, taps, wider);
        store_tap_sums<true>
            <<<blocks_over(taller, threads), threads, 0, stream>>>(window, taps, taller);
    }
    finish_spheres<<<blocks_over(target.window, threads), threads, 0, stream>>>(window, taps,
                                                                                target);
    return cudaGetLastError();
}
