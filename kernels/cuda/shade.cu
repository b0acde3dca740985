// Paints one slab behind each open tile, front to back, and stops as soon as the tile is opaque.
#include "kernels/cuda/batch.cuh"
#include "kernels/cuda/candidates.cuh"
#include "kernels/cuda/tile_output.cuh"

namespace {

struct Shared {
    Candidates candidates;
    union {
        Batch batch;
        TileBytes bytes;
    };
};

__device__ PixelBox tile_box(PixelBox window) {
    const int left = window.left + static_cast<int>(blockIdx.x) * TILE;
    const int top = window.top + static_cast<int>(blockIdx.y) * TILE;
    return {left, top, min(left + TILE, window.right), min(top + TILE, window.bottom)};
}

// A warp takes 16 x 16 pixels: the squarer its patch, the more alike its lanes' work.
__device__ Cell blank_cell(const Canvas &canvas, PixelBox tile) {
    constexpr unsigned ACROSS = CELL_COLUMNS / 2, DOWN = WARP / ACROSS;
    Cell cell;
    cell.column = threadIdx.x / WARP % 2 * ACROSS + threadIdx.x % ACROSS;
    cell.row = threadIdx.x / WARP / 2 * DOWN + threadIdx.x % WARP / ACROSS;
    const int left = tile.left + static_cast<int>(cell.column) * CELL_WIDTH;
    const int top = tile.top + static_cast<int>(cell.row) * CELL_HEIGHT;
    cell.x = each_pixel([&](int column, int) { return canvas_column_x(&canvas, left + column); });
    cell.y = each_pixel([&](int, int row) { return canvas_row_y(&canvas, top + row); });
    // Pixels beyond the picture start closed, or they would hold their tile open for ever.
    cell.pixels = pixels_blank();
    cell.pixels.clear = each_pixel([&](int column, int row) {
        return left + column < tile.right && top + row < tile.bottom ? 1.0F : 0.0F;
    });
    return cell;
}

// Stages candidates [first, first + count) of the stretch that begins at `first_segment`, and
// tells whether there is a giant among them.
__device__ bool stage_batch(const SlabJob &job, Shared &shared, PixelBox tile, int first_segment,
                            int first, int count, Technique technique) {
    const int mine = static_cast<int>(threadIdx.x);
#pragma unroll 1
    for (int slot = mine; slot < count; slot += SHADE_THREADS) {
        const uint32_t k = first + slot;
        batch_fetch(shared.batch, slot, job.circles,
                    job.bins.binning == Binning::NONE
                        ? k
                        : candidates_find(shared.candidates, job.bins, first_segment, k));
    }
    batch_await_fetches();
    bool has_giant = false;
#pragma unroll 1
    for (int done = 0; done < count; done += SHADE_THREADS)
        has_giant |= batch_stage(shared.batch, done + mine, done + mine < count, job.target.canvas,
                                 tile, technique);
    return __syncthreads_or(has_giant);
}

enum class Outcome { UNTOUCHED, PAINTED, OPAQUE };

__device__ Outcome paint_bin(const SlabJob &job, Shared &shared, PixelBox tile, BinPlace bin,
                             Cell &cell, Technique technique) {
    // A loop of its own keeps double-precision arithmetic out of the usual one.
    const Technique without_giants = {technique.edges, technique.shading, INFINITY};
    int first_segment = static_cast<int>(job.bins.segment_count), batch_size = FIRST_BATCH;
    do {
        first_segment -= STRETCH;
        int left = static_cast<int>(
            job.bins.binning == Binning::NONE
                ? job.circles.count
                : candidates_load(shared.candidates, job.bins, bin, first_segment));
        while (left > 0) {
            const int count = min(left, batch_size);
            left -= count;
            batch_size = min(2 * batch_size, LARGEST_BATCH);
            if (stage_batch(job, shared, tile, first_segment, left, count, technique))
                batch_paint(shared.batch, count, cell, technique, job.limits);
            else
                batch_paint(shared.batch, count, cell, without_giants, job.limits);
            if (!__syncthreads_or(is_worth_painting(cell.pixels, job.limits)))
                return Outcome::OPAQUE;
        }
    } while (first_segment > 0);
    return batch_size == FIRST_BATCH ? Outcome::UNTOUCHED : Outcome::PAINTED;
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
    Cell cell = blank_cell(target.canvas, tile);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif

    TileState state = progress.is_first ? TileState::BLANK : progress.tile_states[tile_index];
    if (state == TileState::FINISHED)
        return;
    if (state == TileState::SAVED)
        cell.pixels = tile_restore(progress, tile_index);

    const Outcome outcome =
        paint_bin(job, shared, tile, bin, cell, {EDGES, SHADING, target.canvas.giant_radius});

    if (outcome == Outcome::OPAQUE || progress.is_last) {
        if (canvas_channels(&target.canvas) == 4)
            tile_finish<4>(target, tile, cell, shared.bytes);
        else
            tile_finish<3>(target, tile, cell, shared.bytes);
        state = TileState::FINISHED;
    } else if (outcome == Outcome::PAINTED) {
        tile_save(progress, tile_index, cell.pixels);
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
