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

// How far a tile has read its bin, from the front.
struct Reading {
    int first_segment; // of the stretch in shared memory
    int left;          // its circles that are yet to be fetched
};

// Fetches the next `count` circles of the stretch into the slots below `end_slot`.
template <int ROUNDS>
__device__ void fetch_circles(const SlabJob &job, Shared &shared, Bin bin, Reading reading,
                              int end_slot, int count) {
    const int skipped = (end_slot - 1 - threadIdx.x) % SHADE_THREADS; // down to this thread's slot
    if (skipped >= count)
        return;
    uint32_t circles[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        circles[round] = max(reading.left - 1 - skipped - round * SHADE_THREADS, 0);
    if (bin.binning != Binning::NONE)
        candidates_find(shared.candidates, job.bins, bin, reading.first_segment, circles);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        if (const int depth = skipped + round * SHADE_THREADS; depth < count)
            batch_fetch(shared.batch, end_slot - 1 - depth, job.circles, circles[round]);
}

// Fetches up to `size` circles, and returns the lowest slot that it filled.
__device__ int fill_batch(const SlabJob &job, Shared &shared, Bin bin, Reading &reading, int size) {
    int filled = 0;
    while (filled < ENOUGH_FOR_BATCH) {
        if (reading.left == 0) {
            if (reading.first_segment <= 0)
                break;
            reading.first_segment -= STRETCH;
            reading.left = candidates_load(shared.candidates, job.bins, bin, reading.first_segment);
        }
        const int count = min(reading.left, size - filled);
        if (count <= SHADE_THREADS)
            fetch_circles<1>(job, shared, bin, reading, LARGEST_BATCH - filled, count);
        else
            fetch_circles<BATCH_ROUNDS>(job, shared, bin, reading, LARGEST_BATCH - filled, count);
        reading.left -= count;
        filled += count;
    }
    return LARGEST_BATCH - filled;
}

// Tells whether the batch holds a giant.
__device__ bool stage_batch(Batch &batch, int first_slot, const Canvas &canvas, PixelBox tile,
                            Technique technique) {
    batch_await_fetches();
    bool has_giant = false;
#pragma unroll 1
    for (int end = LARGEST_BATCH; end > first_slot; end -= SHADE_THREADS) {
        const int slot = end - SHADE_THREADS + static_cast<int>(threadIdx.x);
        has_giant |= batch_stage(batch, slot, slot >= first_slot, canvas, tile, technique);
    }
    return __syncthreads_or(has_giant);
}

enum class Outcome { UNTOUCHED, PAINTED, OPAQUE, MET_GIANT };

template <bool PAINTS_GIANTS>
__device__ Outcome paint_bin(const SlabJob &job, Shared &shared, PixelBox tile, Bin bin, Cell &cell,
                             Technique technique) {
    const Technique without_giants = {technique.edges, technique.shading, INFINITY};
    Reading reading = {bin_segment_count(job.bins, bin),
                       bin.binning == Binning::NONE ? static_cast<int>(job.circles.count) : 0};
    for (bool is_first = true;; is_first = false) {
        const int first_slot =
            fill_batch(job, shared, bin, reading, is_first ? FIRST_BATCH : LARGEST_BATCH);
        if (first_slot == LARGEST_BATCH)
            return is_first ? Outcome::UNTOUCHED : Outcome::PAINTED;
        if (stage_batch(shared.batch, first_slot, job.target.canvas, tile, technique) &&
            !PAINTS_GIANTS)
            return Outcome::MET_GIANT;
        batch_paint(shared.batch, first_slot, cell, PAINTS_GIANTS ? technique : without_giants,
                    job.limits);
        if (!__syncthreads_or(is_worth_painting(cell.pixels, job.limits)))
            return Outcome::OPAQUE;
    }
}

// Looks before it writes, because all open tiles would otherwise queue up on two words.
__device__ void mark_open(OpenBins *open, Bin bin) {
    if ((__ldcg(&open->columns) >> bin.column & 1) == 0)
        atomicOr(&open->columns, 1U << bin.column);
    if ((__ldcg(&open->rows) >> bin.row & 1) == 0)
        atomicOr(&open->rows, 1U << bin.row);
}

// Returns false, having written nothing, where it meets a giant that it cannot paint.
template <bool PAINTS_GIANTS>
__device__ bool shade_tile(const SlabJob &job, Shared &shared, Edges edges, Shading shading) {
    const Target &target = job.target;
    const Progress &progress = job.progress;
    const unsigned tile_index = blockIdx.y * gridDim.x + blockIdx.x;
    const PixelBox tile = tile_box(target.window);
    Cell cell = blank_cell(target.canvas, tile);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif

    TileState state = progress.is_first ? TileState::BLANK : progress.tile_states[tile_index];
    if (state == TileState::FINISHED)
        return true;
    if (state == TileState::SAVED)
        cell.pixels = tile_restore(progress, tile_index);

    const Bins &bins = job.bins;
    const Bin bin = {static_cast<int>(blockIdx.x * TILE >> bins.column_shift),
                     static_cast<int>(blockIdx.y * TILE >> bins.row_shift),
                     bins.binning == Binning::BY_SAMPLE ? *bins.chosen : bins.binning};
    const Outcome outcome = paint_bin<PAINTS_GIANTS>(job, shared, tile, bin, cell,
                                                     {edges, shading, target.canvas.giant_radius});
    if (outcome == Outcome::MET_GIANT)
        return false;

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
    return true;
}

// Giants are rare and need double precision. Starting their tiles afresh, out of line, leaves all
// the registers to the usual loop.
__device__ __noinline__ void shade_tile_with_giants(const SlabJob &job, Shared &shared) {
    shade_tile<true>(job, shared, job.target.canvas.edges, job.shading);
}

template <Edges EDGES, Shading SHADING>
__global__ void __launch_bounds__(SHADE_THREADS,
                                  SHADING == SHADING_SNOW ? SNOW_BLOCKS_PER_SM : FLAT_BLOCKS_PER_SM)
    shade(const __grid_constant__ SlabJob job) {
    __shared__ Shared shared;
    if (!shade_tile<false>(job, shared, EDGES, SHADING))
        shade_tile_with_giants(job, shared);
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
