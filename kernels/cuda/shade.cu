// Paints one slab behind each open tile, front to back, and stops as soon as the tile is opaque.
#include "kernels/cuda/batch.cuh"
#include "kernels/cuda/segment_table.cuh"
#include "kernels/cuda/tile_output.cuh"

namespace {

struct ShadeMemory {
    SegmentTable segments;
    union {
        CircleBatch batch;
        TileBytes bytes;
    };
};

__device__ PixelBox tile_box(PixelBox window) {
    const int left = window.left + static_cast<int>(blockIdx.x) * TILE;
    const int top = window.top + static_cast<int>(blockIdx.y) * TILE;
    return {left, top, min(left + TILE, window.right), min(top + TILE, window.bottom)};
}

// A warp takes a square of 16 x 16 pixels, so that its lanes meet similar numbers of circles.
__device__ PixelCell blank_cell(const Canvas &canvas, PixelBox tile) {
    constexpr unsigned ACROSS = CELL_COLUMNS / 2, DOWN = WARP / ACROSS;
    PixelCell cell;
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
struct BinCursor {
    int first_segment; // of the table in shared memory
    int left;          // its circles that are yet to be fetched
};

// Fetches the next `count` circles of the table into the slots below `end_slot`.
template <int ROUNDS>
__device__ void fetch_circles(const SlabJob &job, ShadeMemory &shared, TileBin bin,
                              BinCursor cursor, int end_slot, int count) {
    const int skipped = (end_slot - 1 - threadIdx.x) % SHADE_THREADS; // down to this thread's slot
    if (skipped >= count)
        return;
    uint32_t circles[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        circles[round] = max(cursor.left - 1 - skipped - round * SHADE_THREADS, 0);
    if (bin.format != BinFormat::NONE)
        segment_table_find(shared.segments, job.bins, bin, cursor.first_segment, circles);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        if (const int depth = skipped + round * SHADE_THREADS; depth < count)
            batch_fetch(shared.batch, end_slot - 1 - depth, job.circles, circles[round]);
}

// Fetches up to `size` circles, and returns the lowest slot that it filled.
__device__ int fill_batch(const SlabJob &job, ShadeMemory &shared, TileBin bin, BinCursor &cursor,
                          int size) {
    int filled = 0;
    while (filled < ENOUGH_FOR_BATCH) {
        if (cursor.left == 0) {
            if (cursor.first_segment <= 0)
                break;
            cursor.first_segment -= TABLE_SEGMENTS;
            cursor.left = segment_table_load(shared.segments, job.bins, bin, cursor.first_segment);
        }
        const int count = min(cursor.left, size - filled);
        if (count <= SHADE_THREADS)
            fetch_circles<1>(job, shared, bin, cursor, LARGEST_BATCH - filled, count);
        else
            fetch_circles<BATCH_ROUNDS>(job, shared, bin, cursor, LARGEST_BATCH - filled, count);
        cursor.left -= count;
        filled += count;
    }
    return LARGEST_BATCH - filled;
}

// Tells whether the batch holds a giant.
__device__ bool stage_batch(CircleBatch &batch, int first_slot, const Canvas &canvas, PixelBox tile,
                            DrawMode mode) {
    batch_await_fetches();
    bool has_giant = false;
#pragma unroll 1
    for (int end = LARGEST_BATCH; end > first_slot; end -= SHADE_THREADS) {
        const int slot = end - SHADE_THREADS + static_cast<int>(threadIdx.x);
        has_giant |= batch_stage(batch, slot, slot >= first_slot, canvas, tile, mode);
    }
    return __syncthreads_or(has_giant);
}

enum class PaintResult { UNTOUCHED, PAINTED, OPAQUE, MET_GIANT };

template <bool PAINTS_GIANTS>
__device__ PaintResult paint_bin(const SlabJob &job, ShadeMemory &shared, PixelBox tile,
                                 TileBin bin, PixelCell &cell, DrawMode mode) {
    const DrawMode without_giants = {mode.edges, mode.shading, INFINITY};
    BinCursor cursor = {bin_segment_count(job.bins, bin),
                        bin.format == BinFormat::NONE ? static_cast<int>(job.circles.count) : 0};
    for (bool is_first = true;; is_first = false) {
        const int first_slot =
            fill_batch(job, shared, bin, cursor, is_first ? FIRST_BATCH : LARGEST_BATCH);
        if (first_slot == LARGEST_BATCH)
            return is_first ? PaintResult::UNTOUCHED : PaintResult::PAINTED;
        if (stage_batch(shared.batch, first_slot, job.target.canvas, tile, mode) && !PAINTS_GIANTS)
            return PaintResult::MET_GIANT;
        batch_paint(shared.batch, first_slot, cell, PAINTS_GIANTS ? mode : without_giants,
                    job.limits);
        if (!__syncthreads_or(is_worth_painting(cell.pixels, job.limits)))
            return PaintResult::OPAQUE;
    }
}

// Reads first, because atomics from every open tile on the same two words would be slow.
__device__ void mark_open(OpenBins *open, TileBin bin) {
    if ((__ldcg(&open->columns) >> bin.column & 1) == 0)
        atomicOr(&open->columns, 1U << bin.column);
    if ((__ldcg(&open->rows) >> bin.row & 1) == 0)
        atomicOr(&open->rows, 1U << bin.row);
}

// Returns false, having written nothing, where it meets a giant that it cannot paint.
template <bool PAINTS_GIANTS>
__device__ bool shade_tile(const SlabJob &job, ShadeMemory &shared, Edges edges, Shading shading) {
    const DrawTarget &target = job.target;
    const PaneState &pane = job.pane;
    const unsigned tile_index = blockIdx.y * gridDim.x + blockIdx.x;
    const PixelBox tile = tile_box(target.window);
    PixelCell cell = blank_cell(target.canvas, tile);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif

    TileStatus state = pane.is_first ? TileStatus::BLANK : pane.tile_statuses[tile_index];
    if (state == TileStatus::FINISHED)
        return true;
    if (state == TileStatus::SAVED)
        cell.pixels = tile_restore(pane, tile_index);

    const DeviceBins &bins = job.bins;
    const TileBin bin = {static_cast<int>(blockIdx.x * TILE >> bins.column_shift),
                         static_cast<int>(blockIdx.y * TILE >> bins.row_shift),
                         bins.format == BinFormat::BY_SAMPLE ? *bins.chosen : bins.format};
    const PaintResult result = paint_bin<PAINTS_GIANTS>(
        job, shared, tile, bin, cell, {edges, shading, target.canvas.giant_radius});
    if (result == PaintResult::MET_GIANT)
        return false;

    if (result == PaintResult::OPAQUE || pane.is_last) {
        if (canvas_channels(&target.canvas) == 4)
            tile_finish<4>(target, tile, cell, shared.bytes);
        else
            tile_finish<3>(target, tile, cell, shared.bytes);
        state = TileStatus::FINISHED;
    } else if (result == PaintResult::PAINTED) {
        tile_save(pane, tile_index, cell.pixels);
        state = TileStatus::SAVED;
    }
    if (threadIdx.x == 0 && !pane.is_last) {
        pane.tile_statuses[tile_index] = state;
        if (state != TileStatus::FINISHED)
            mark_open(pane.open_after, bin);
    }
    return true;
}

// Giants are rare and need double precision. Starting their tiles afresh, out of line, leaves all
// the registers to the usual loop.
__device__ __noinline__ void shade_tile_with_giants(const SlabJob &job, ShadeMemory &shared) {
    shade_tile<true>(job, shared, job.target.canvas.edges, job.shading);
}

template <Edges EDGES, Shading SHADING>
__global__ void __launch_bounds__(SHADE_THREADS, SHADING == SHADING_FLAT ? FLAT_BLOCKS_PER_SM
                                                                         : SHADED_BLOCKS_PER_SM)
    shade(const __grid_constant__ SlabJob job) {
    __shared__ ShadeMemory shared;
    if (!shade_tile<false>(job, shared, EDGES, SHADING))
        shade_tile_with_giants(job, shared);
}

using ShadeKernel = void (*)(SlabJob);

ShadeKernel shade_kernel(Edges edges, Shading shading) {
#define KERNEL_OF_SHADING(id, ...)                                                                 \
    edges == EDGES_HARD ? shade<EDGES_HARD, id> : shade<EDGES_SMOOTH, id>,
    const ShadeKernel kernels[] = {SHADINGS(KERNEL_OF_SHADING)};
    return kernels[shading];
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
