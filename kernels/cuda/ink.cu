// The `add` and `density` blends. Integer sums come out the same in any order, so each circle adds
// its ink straight to its pixels with atomics.
#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/stages.cuh"

#include "kernels/core/lanes_scalar.h"

#include "kernels/core/ink.h"

namespace {

constexpr unsigned THREADS = 256;

// A thread inks a small box alone, and its warp shares a larger one. The largest are listed, for a
// second launch to share among many blocks.
constexpr unsigned MOST_PIXELS_FOR_THREAD = 25;
constexpr unsigned MOST_PIXELS_FOR_WARP = 4096;
constexpr dim3 BLOCKS_FOR_LISTED = {MOST_PIXELS_FOR_WARP / THREADS, 64}; // for each, and at once

struct SplatJob {
    DrawTarget target;
    DeviceCircles circles;
    DrawMode mode;
    unsigned long long *sums;
    uint32_t *listed_count, *listed;
};

__device__ size_t sums_offset(const DrawTarget &target, int column, int row) {
    const size_t pixel = static_cast<size_t>(row - target.window.top) * box_width(target.window) +
                         static_cast<size_t>(column - target.window.left);
    return pixel * ink_channels(target.canvas.blend);
}

// Inks every `step`-th pixel of the circle's box, from the `first`.
__device__ void splat(const SplatJob &job, uint32_t index, unsigned first, unsigned step) {
    const Canvas &canvas = job.target.canvas;
    const Disc disc = load_disc(job.circles, index);
    const Color color = load_color(job.circles, index);
    const PreparedDisc prepared = disc_prepare(disc, job.mode);
    const PixelBox box = disc_box(&canvas, disc, job.target.window);
    const unsigned width = box_width(box), area = width * box_height(box);
    for (unsigned i = first; i < area; i += step) {
        const int column = box.left + static_cast<int>(i % width);
        const int row = box.top + static_cast<int>(i / width);
        const Ink ink =
            ink_of_fragment(disc_fragment(prepared, color, canvas_column_x(&canvas, column),
                                          canvas_row_y(&canvas, row), job.mode));
        unsigned long long *sums = job.sums + sums_offset(job.target, column, row);
        const auto add = [&](int channel, float amount) {
            if (amount >= 1)
                atomicAdd(&sums[channel], static_cast<uint32_t>(amount));
        };
        add(0, ink.alpha);
        if (canvas.blend == BLEND_ADD)
            add(1, ink.red), add(2, ink.green), add(3, ink.blue);
    }
}

__global__ void __launch_bounds__(THREADS) splat_ink(const SplatJob job) {
    const uint32_t index = blockIdx.x * THREADS + threadIdx.x;
    unsigned area = 0;
    if (index < job.circles.count) {
        const PixelBox box =
            disc_box(&job.target.canvas, load_disc(job.circles, index), job.target.window);
        area = box_width(box) * box_height(box);
    }
    if (area > MOST_PIXELS_FOR_WARP) {
        job.listed[atomicAdd(job.listed_count, 1)] = index;
        area = 0;
    }
    if (area > 0 && area <= MOST_PIXELS_FOR_THREAD)
        splat(job, index, 0, 1);
    for (uint32_t lanes = __ballot_sync(ALL_LANES, area > MOST_PIXELS_FOR_THREAD); lanes != 0;)
        splat(job, index - lane_index() + take_highest_bit(lanes), lane_index(), WARP);
}

__global__ void __launch_bounds__(THREADS) splat_listed(const SplatJob job) {
    for (uint32_t i = blockIdx.y, count = *job.listed_count; i < count; i += gridDim.y)
        splat(job, job.listed[i], blockIdx.x * THREADS + threadIdx.x, gridDim.x * THREADS);
}

__global__ void __launch_bounds__(THREADS)
    finish_ink(const DrawTarget target, const unsigned long long *all_sums,
               const DensityMap *density) {
    const unsigned across = blockIdx.x * THREADS + threadIdx.x;
    if (across >= box_width(target.window))
        return;
    const int row = target.window.top + static_cast<int>(blockIdx.y);
    const unsigned long long *sums =
        all_sums + sums_offset(target, target.window.left + static_cast<int>(across), row);
    const Pixels background = pixels_of_color(background_of_row(&target.canvas, row));
    const uint32_t channels = canvas_channels(&target.canvas);

    const auto sum = [&](int channel) { return static_cast<float>(sums[channel]); };
    const Levels levels =
        target.canvas.blend == BLEND_ADD
            ? added_finish({sum(1), sum(2), sum(3), sum(0)}, background, channels == 4)
            : pixels_finish(pixels_of_color(density_color(density, sums[0])), background,
                            channels == 4);
    levels_store(levels, target.pixels + size_t{blockIdx.y} * target.stride + across * channels,
                 channels);
}

} // namespace

cudaError_t launch_splat_ink(const DrawTarget &target, DeviceCircles circles, Shading shading,
                             unsigned long long *sums, uint32_t *scratch, cudaStream_t stream) {
    const DrawMode mode = {target.canvas.edges, shading, target.canvas.giant_radius};
    const SplatJob job = {target, circles, mode, sums, scratch, scratch + 1};
    const cudaError_t status = cudaMemsetAsync(job.listed_count, 0, sizeof(uint32_t), stream);
    if (status != cudaSuccess)
        return status;
    splat_ink<<<DIVIDE_UP(circles.count, THREADS), THREADS, 0, stream>>>(job);
    splat_listed<<<BLOCKS_FOR_LISTED, THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}

cudaError_t launch_finish_ink(const DrawTarget &target, const unsigned long long *sums,
                              const DensityMap *density, cudaStream_t stream) {
    const dim3 blocks(DIVIDE_UP(box_width(target.window), THREADS), box_height(target.window));
    finish_ink<<<blocks, THREADS, 0, stream>>>(target, sums, density);
    return cudaGetLastError();
}
