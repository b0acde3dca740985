// Paints one slab behind each open tile, front to back, and stops as soon as the tile is opaque.
#include "kernels/cuda/batch.cuh"
#include "kernels/cuda/candidates.cuh"
#include "kernels/cuda/tile_output.cuh"

namespace {

struct Shared {
    Candidates candidates;
    Batch batch;
    TileBytes bytes;
};

__device__ PixelBox tile_box(PixelBox window) {
    const int left = window.left + static_cast<int>(blockIdx.x) * TILE;
    const int top = window.top + static_cast<int>(blockIdx.y) * TILE;
    return {left, top, min(left + TILE, window.right), min(top + TILE, window.bottom)};
}

// A warp takes 8 x 4 quads: the squarer its patch, the more alike its lanes' work.
__device__ Quad blank_quad(const Canvas &canvas, PixelBox tile) {
    Quad quad;
    quad.column = warp_index() % 2 * 8 + lane_index() % 8;
    quad.row = warp_index() / 2 * 4 + lane_index() / 8;
    const int column = tile.left + 2 * quad.column, row = tile.top + 2 * quad.row;
    quad.x =
        lanes_by_column(canvas_column_x(&canvas, column), canvas_column_x(&canvas, column + 1));
    quad.y = lanes_by_row(canvas_row_y(&canvas, row), canvas_row_y(&canvas, row + 1));
    // Pixels beyond the picture start closed, or they would hold their tile open for ever.
    quad.pixels = pixels_blank();
    quad.pixels.clear = lanes_by_column(column < tile.right, column + 1 < tile.right) *
                        lanes_by_row(row < tile.bottom, row + 1 < tile.bottom);
    return quad;
}

// Stages candidates [end - BATCH, end) of the stretch that begins at `first_segment`, and tells
// whether there is a giant among them.
__device__ bool stage_batch(const SlabJob &job, Shared &shared, PixelBox tile, int first_segment,
                            int end, Technique technique) {
    constexpr int ROUNDS = BATCH / SHADE_THREADS;
    const int slot = static_cast<int>(threadIdx.x), k = end - BATCH + slot;
    Disc discs[ROUNDS] = {};
    Color colors[ROUNDS] = {};
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        if (k + round * SHADE_THREADS < 0)
            continue;
        uint32_t index = k + round * SHADE_THREADS;
        if (job.bins.binning != Binning::NONE)
            index = candidates_find(shared.candidates, job.bins, first_segment, index);
        discs[round] = load_disc(job.circles, index);
        colors[round] = load_color(job.circles, index);
    }
    bool has_giant = false;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int offset = round * SHADE_THREADS;
        has_giant |= discs[round].radius > technique.giant_radius;
        if (__any_sync(ALL_LANES, k + offset >= 0))
            batch_stage(shared.batch, slot + offset, k + offset >= 0, discs[round], colors[round],
                        job.target.canvas, tile, technique);
        else
            batch_stage_nothing(shared.batch, slot + offset);
    }
    return __syncthreads_or(has_giant);
}

// Apart, so that its double-precision arithmetic costs the usual loop no registers.
__device__ __noinline__ Pixels paint_with_giants(const Batch &batch, Quad quad, Technique technique,
                                                 Limits limits) {
    return batch_paint(batch, quad, technique, limits);
}

enum class Outcome { UNTOUCHED, PAINTED, OPAQUE };

__device__ Outcome paint_bin(const SlabJob &job, Shared &shared, PixelBox tile, BinPlace bin,
                             Quad &quad, Technique technique) {
    const Technique without_giants = {technique.edges, technique.shading, INFINITY};
    Outcome outcome = Outcome::UNTOUCHED;
    int first_segment = static_cast<int>(job.bins.segment_count);
    do {
        first_segment -= STRETCH;
        int end = static_cast<int>(
            job.bins.binning == Binning::NONE
                ? job.circles.count
                : candidates_load(shared.candidates, job.bins, bin, first_segment));
        for (; end > 0; end -= BATCH) {
            quad.pixels = stage_batch(job, shared, tile, first_segment, end, technique)
                              ? paint_with_giants(shared.batch, quad, technique, job.limits)
                              : batch_paint(shared.batch, quad, without_giants, job.limits);
            if (!__syncthreads_or(is_worth_painting(quad.pixels, job.limits)))
                return Outcome::OPAQUE;
            outcome = Outcome::PAINTED;
        }
    } while (first_segment > 0);
    return outcome;
}

// Looks before it writes, because all open tiles would otherwise queue up on two words.
__device__ void mark_open(OpenBins *open, BinPlace bin) {
    if ((__ldcg(&open->columns) >> bin.column & 1) == 0)
        atomicOr(&open->columns, 1U << bin.column);
    if ((__ldcg(&open->rows) >> bin.row & 1) == 0)
        atomicOr(&open->rows, 1U << bin.row);
}

template <Edges EDGES, Shading SHADING>
__global__ void __launch_bounds__(SHADE_THREADS, SHADE_BLOCKS_PER_SM) shade(const SlabJob job) {
    __shared__ Shared shared;
    const Target &target = job.target;
    const Progress &progress = job.progress;
    const unsigned tile_index = blockIdx.y * gridDim.x + blockIdx.x;
    const PixelBox tile = tile_box(target.window);
    const BinPlace bin = {static_cast<int>(blockIdx.x * TILE >> job.bins.column_shift),
                          static_cast<int>(blockIdx.y * TILE >> job.bins.row_shift)};
    Quad quad = blank_quad(target.canvas, tile);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif

    TileState state = progress.is_first ? TileState::BLANK : progress.tile_states[tile_index];
    if (state == TileState::FINISHED)
        return;
    if (state == TileState::SAVED)
        quad.pixels = tile_restore(progress, tile_index);

    const Outcome outcome =
        paint_bin(job, shared, tile, bin, quad, {EDGES, SHADING, target.canvas.giant_radius});

    if (outcome == Outcome::OPAQUE || progress.is_last) {
        if (canvas_channels(&target.canvas) == 4)
            tile_finish<4>(target, tile, quad, shared.bytes);
        else
            tile_finish<3>(target, tile, quad, shared.bytes);
        state = TileState::FINISHED;
    } else if (outcome == Outcome::PAINTED) {
        tile_save(progress, tile_index, quad.pixels);
        state = TileState::SAVED;
    }
    if (threadIdx.x == 0 && !progress.is_last) {
        progress.tile_states[tile_index] = state;
        if (state != TileState::FINISHED)
            mark_open(progress.open_after, bin);
    }
}

using ShadeKernel = void (*)(SlabJob);

ShadeKernel shade_kernel(Edges edges, Shading shading) {
    if (shading == SHADING_SNOW)
        return edges == EDGES_HARD ? shade<EDGES_HARD, SHADING_SNOW>
                                   : shade<EDGES_SMOOTH, SHADING_SNOW>;
    return edges == EDGES_HARD ? shade<EDGES_HARD, SHADING_FLAT>
                               : shade<EDGES_SMOOTH, SHADING_FLAT>;
}

} // namespace

cudaError_t launch_shade(const SlabJob &job, bool overlap, cudaStream_t stream) {
    cudaLaunchAttribute early_start = {};
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_start.val.programmaticStreamSerializationAllowed = 1;

    cudaLaunchConfig_t launch = {};
    launch.gridDim = window_tiles(job.target.window);
    launch.blockDim = SHADE_THREADS;
    launch.stream = stream;
    launch.attrs = &early_start;
    launch.numAttrs = overlap ? 1 : 0;
    return cudaLaunchKernelEx(&launch, shade_kernel(job.target.canvas.edges, job.shading), job);
}

cudaError_t shade_can_overlap(bool *can_overlap) {
    cudaFuncAttributes kernel = {};
    const cudaError_t status = cudaFuncGetAttributes(&kernel, shade<EDGES_SMOOTH, SHADING_FLAT>);
    *can_overlap = kernel.ptxVersion >= 90;
    return status;
}
