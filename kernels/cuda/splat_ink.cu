// Sums the ink of every blend but `over`. Integer sums come out the same in any order, so each
// circle adds its ink straight to its pixels with atomics. `mean` has the same sums as `add`.
//
// Memory takes about as long for a 32-byte sector of atomics as for a single one. So a team of four
// neighbouring threads adds to four neighbouring sums at once: with `add` the channels of a pixel,
// and with `density` four pixels of a row.
#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/launch.cuh"

constexpr CellSize CELL = INK_CELL;

#include "kernels/cuda/lanes_cell.cuh"

#include "kernels/core/ink.h"

namespace {

constexpr unsigned TEAM = ink_channels(BLEND_ADD);
static_assert(CELL.width == 1, "neighbouring threads take neighbouring columns");

struct SplatJob {
    DrawTarget target;
    DeviceCircles circles;
    Shading shading;
    Stroke stroke;
    unsigned long long *sums;
    uint32_t *listed_count, *listed;
};

struct BoxedCircle {
    Disc disc;
    Color color;
    PixelBox box;
};

__device__ BoxedCircle load_boxed(const SplatJob &job, uint32_t index) {
    const Disc disc = load_disc(job.circles, index);
    return {disc, load_color(job.circles, index),
            disc_box(&job.target.canvas, disc, job.target.window)};
}

// What a fragment adds to one of a pixel's sums. Alpha is summed as a colour of 1 would be.
__device__ Lanes ink_of_channel(Fragment fragment, unsigned channel) {
    fragment.red = each_lane([&](int i) {
        const float red = fragment.red.at[i], green = fragment.green.at[i],
                    blue = fragment.blue.at[i];
        const float low = channel == INK_RED ? red : 1, high = channel == INK_GREEN ? green : blue;
        return channel < INK_GREEN ? low : high;
    });
    return ink_of_fragment(fragment).red;
}

// THREADS share the circle's box, in rows of at most MOST_ACROSS cells; this is number `thread`.
template <Blend BLEND, unsigned THREADS, unsigned MOST_ACROSS>
__device__ void splat(const SplatJob &job, BoxedCircle circle, DrawMode mode, unsigned thread) {
    constexpr int CHANNELS = ink_channels(BLEND), ACROSS = MIN_OF(THREADS / CHANNELS, MOST_ACROSS);
    constexpr int DOWN = THREADS / CHANNELS / ACROSS;
    const Canvas &canvas = job.target.canvas;
    const unsigned channel = thread % CHANNELS;
    if (BLEND == BLEND_ADD && channel == INK_ALPHA && canvas.blend == BLEND_ADD &&
        canvas_channels(&canvas) == 3)
        return; // it cannot change a picture that has an opaque background

    const PreparedDisc disc = disc_prepare(circle.disc, mode);
    const PixelBox box = circle.box, window = job.target.window;
    // A row that takes several steps starts with a sector, so that no step straddles two.
    const int lead = CHANNELS == 1 && box_width(box) > ACROSS ? (box.left - window.left) % TEAM : 0;
    const int left = box.left - lead + static_cast<int>(thread / CHANNELS % ACROSS);
    const int first_top = box.top + static_cast<int>(thread / CHANNELS / ACROSS) * CELL.height;
    const unsigned row_sums = box_width(window) * CHANNELS;
    for (int top = first_top; top < box.bottom; top += DOWN * CELL.height) {
        const Lanes y = each_pixel([&](int, int row) { return canvas_row_y(&canvas, top + row); });
        unsigned long long *sums = job.sums + ink_offset(window, left, top, CHANNELS) + channel;
#pragma unroll 1
        for (int column = left; column < box.right; column += ACROSS, sums += ACROSS * CHANNELS) {
            const Lanes x = lanes_all(canvas_column_x(&canvas, column));
            const Lanes ink =
                ink_of_channel(disc_fragment(disc, circle.color, x, y, mode), channel);
#pragma unroll
            for (int row = 0; row < CELL.height; row++)
                if (top + row < box.bottom && ink.at[row] >= 1)
                    atomicAdd(&sums[row * row_sums], static_cast<uint32_t>(ink.at[row]));
        }
    }
}

// A team for each circle. Giants are listed whatever their box, which keeps double precision out of
// this kernel.
template <Blend BLEND, typename Mode>
__global__ void __launch_bounds__(INK_THREADS) splat_ink(const __grid_constant__ SplatJob job) {
    const DrawMode mode = without_giants(Mode::of(job.target.canvas, job.shading, job.stroke));
    const uint32_t thread = blockIdx.x * INK_THREADS + threadIdx.x, index = thread / TEAM;
    const bool is_leader = thread % TEAM == 0;
    const BoxedCircle circle = load_boxed(job, min(index, job.circles.count - 1));
    const bool is_giant = circle.disc.radius > job.target.canvas.giant_radius;
    unsigned area = index < job.circles.count ? box_width(circle.box) * box_height(circle.box) : 0;
    if (area > (is_giant ? 0 : MOST_PIXELS_FOR_GROUP)) {
        if (is_leader)
            job.listed[atomicAdd(job.listed_count, 1)] = index;
        area = 0;
    }
    if (area > 0 && area <= MOST_PIXELS_FOR_TEAM)
        splat<BLEND, TEAM, TEAM>(job, circle, mode, thread % TEAM);
    uint32_t leaders = __ballot_sync(ALL_LANES, is_leader && area > MOST_PIXELS_FOR_TEAM);
    leaders &= bit_run(lane_index() / INK_GROUP * INK_GROUP, INK_GROUP);
    while (leaders != 0) {
        const uint32_t other = (thread - lane_index() + take_highest_bit(leaders)) / TEAM;
        splat<BLEND, INK_GROUP, WARP / 2>(job, load_boxed(job, other), mode, thread % INK_GROUP);
    }
}

template <Blend BLEND>
__global__ void __launch_bounds__(INK_THREADS) splat_listed(const __grid_constant__ SplatJob job) {
    const DrawMode mode = draw_mode(&job.target.canvas, job.shading, &job.stroke);
    for (uint32_t i = blockIdx.y, count = *job.listed_count; i < count; i += gridDim.y)
        splat<BLEND, BLOCKS_FOR_EACH_LISTED * INK_THREADS, INK_THREADS / TEAM>(
            job, load_boxed(job, job.listed[i]), mode, blockIdx.x * INK_THREADS + threadIdx.x);
}

template <Blend BLEND>
void launch_splats(const SplatJob &job, cudaStream_t stream) {
    const auto kernel = kernel_for(job.target.canvas.edges, job.shading, job.stroke,
                                   [](auto mode) { return splat_ink<BLEND, decltype(mode)>; });
    kernel<<<DIVIDE_UP(job.circles.count * TEAM, INK_THREADS), INK_THREADS, 0, stream>>>(job);
    const dim3 blocks(BLOCKS_FOR_EACH_LISTED, LISTED_AT_ONCE);
    splat_listed<BLEND><<<blocks, INK_THREADS, 0, stream>>>(job);
}

} // namespace

cudaError_t launch_splat_ink(const DrawTarget &target, DeviceCircles circles, const Slab &slab,
                             unsigned long long *sums, uint32_t *scratch, cudaStream_t stream) {
    const SplatJob job = {target, circles, slab.shading, slab.stroke, sums, scratch, scratch + 1};
    const cudaError_t status = cudaMemsetAsync(job.listed_count, 0, sizeof(uint32_t), stream);
    if (status != cudaSuccess)
        return status;
    if (blend_sums_colors(target.canvas.blend))
        launch_splats<BLEND_ADD>(job, stream);
    else
        launch_splats<BLEND_DENSITY>(job, stream);
    return cudaGetLastError();
}
