// Turns the sums of the `add`, `density` and `mean` blends into pixels.
#include "kernels/cuda/stages.cuh"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/ink.h"

namespace {

__global__ void __launch_bounds__(INK_THREADS)
    finish_ink(const DrawTarget target, const unsigned long long *all_sums,
               const DensityMap *density) {
    const unsigned across = blockIdx.x * INK_THREADS + threadIdx.x;
    if (across >= box_width(target.window))
        return;
    const int row = target.window.top + static_cast<int>(blockIdx.y);
    const unsigned long long *sums =
        all_sums + ink_offset(target.window, target.window.left + static_cast<int>(across), row,
                              ink_channels(target.canvas.blend));
    const Pixels background = pixels_of_color(background_of_row(&target.canvas, row));
    const uint32_t channels = canvas_channels(&target.canvas);

    const auto sum = [&](int channel) { return static_cast<float>(sums[channel]); };
    const auto mapped = [&] {
        return target.canvas.blend == BLEND_DENSITY
                   ? density_color(density, sums[INK_ALPHA])
                   : mean_color(density,
                                {sums[INK_RED], sums[INK_GREEN], sums[INK_BLUE], sums[INK_ALPHA]});
    };
    const Levels levels =
        target.canvas.blend == BLEND_ADD
            ? added_finish({sum(INK_RED), sum(INK_GREEN), sum(INK_BLUE), sum(INK_ALPHA)},
                           background, channels == 4)
            : pixels_finish(pixels_of_color(mapped()), background, channels == 4);
    levels_store(levels, target.pixels + size_t{blockIdx.y} * target.stride + across * channels,
                 channels);
}

} // namespace

cudaError_t launch_finish_ink(const DrawTarget &target, const unsigned long long *sums,
                              const DensityMap *density, cudaStream_t stream) {
    const dim3 blocks(DIVIDE_UP(box_width(target.window), INK_THREADS), box_height(target.window));
    finish_ink<<<blocks, INK_THREADS, 0, stream>>>(target, sums, density);
    return cudaGetLastError();
}
