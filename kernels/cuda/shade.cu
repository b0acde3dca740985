// Paints one slab behind each open tile, front to back, and stops as soon as the tile is opaque.
#include "kernels/cuda/crowded.cuh"
#include "kernels/cuda/launch.cuh"

namespace {

__device__ void await_binning() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

template <bool MAY_BE_LISTS>
__device__ TileBin tile_bin(const DeviceBins &bins) {
    BinFormat format = bins.format == BinFormat::NONE ? BinFormat::NONE : BinFormat::MASKS;
    if (MAY_BE_LISTS && bins.format == BinFormat::BY_SAMPLE && *bins.chosen == BinFormat::LISTS)
        format = BinFormat::LISTS;
    const bool is_shared = bins.column_shift > TILE_SHIFT || bins.row_shift > TILE_SHIFT;
    return {static_cast<int>(blockIdx.x * TILE >> bins.column_shift),
            static_cast<int>(blockIdx.y * TILE >> bins.row_shift), format,
            format == BinFormat::LISTS && is_shared};
}

// The blocks on an SM start lists with batches of different sizes, so that some paint while others
// fetch. That saves small circles 4%.
__device__ int first_batch_size(bool is_list) {
    const unsigned group = (blockIdx.y * gridDim.x + blockIdx.x) / TILES_STARTING_ALIKE;
    return FIRST_BATCH * (is_list ? 1 + group % (LARGEST_BATCH / FIRST_BATCH) : 1);
}

// The last two leave the tile as it was before the slab.
enum class PaintResult { UNTOUCHED, PAINTED, OPAQUE, CROWDED, MET_GIANT };

template <bool PAINTS_GIANTS>
__device__ PaintResult paint_bin(const SlabJob &job, ShadeMemory &shared, PixelBox tile,
                                 TileBin bin, TileStatus status, PixelCell &cell, DrawMode mode) {
    const bool is_list = bin.format == BinFormat::LISTS;
    BinCursor cursor = bin_front(job, bin);
    for (bool is_first = true;; is_first = false) {
        const int size = is_first ? first_batch_size(is_list) : LARGEST_BATCH;
        const int count = bin.is_filtered
                              ? fill_batch_filtered(job, shared, bin, cursor, tile)
                              : fill_batch(job, shared.table, bin, cursor, shared.batch, size);
        const bool has_giant =
            count > 0 && batch_stage<TileCells>(shared.batch, count, job.target.canvas, tile, mode);
        if (is_first && is_list && !PAINTS_GIANTS) {
            const bool is_listed = is_crowded(job, shared, cursor, count, cell);
            report_tile(*job.crowded, is_listed, status);
            if (is_listed)
                return PaintResult::CROWDED;
        }
        if (count == 0)
            return is_first ? PaintResult::UNTOUCHED : PaintResult::PAINTED;
        if (has_giant && !PAINTS_GIANTS)
            return PaintResult::MET_GIANT;
        batch_paint<TileCells>(shared.batch, count, cell,
                               PAINTS_GIANTS ? mode : without_giants(mode), job.limits);
        if (!__syncthreads_or(is_worth_painting(cell.pixels, job.limits)))
            return PaintResult::OPAQUE;
    }
}

// Returns false, having written no pixel, where it meets a giant that it cannot paint.
template <bool MAY_BE_LISTS, bool PAINTS_GIANTS>
__device__ bool shade_tile(const SlabJob &job, ShadeMemory &shared, DrawMode mode) {
    const DrawTarget &target = job.target;
    const RegionState &region = job.region;
    const unsigned tile_index = blockIdx.y * gridDim.x + blockIdx.x;
    const int left = static_cast<int>(blockIdx.x) * TILE, top = static_cast<int>(blockIdx.y) * TILE;
    const PixelBox tile = cells_box<TileCells>(target.window, left, top);
    PixelCell cell = blank_cell<TileCells>(target.canvas, tile);
    await_binning();

    TileStatus status = region.is_first ? TileStatus::BLANK : region.tile_statuses[tile_index];
    const TileBin bin = tile_bin<MAY_BE_LISTS>(job.bins);
    if (status != TileStatus::BLANK && status != TileStatus::FINISHED)
        cell_restore<TileCells>(job, left, top, cell);

    // An opaque tile must not read its bin, which the binning may have skipped.
    const bool was_opaque = status == TileStatus::FINISHED ||
                            (status == TileStatus::SAVED_IN_PARTS &&
                             !__syncthreads_or(is_worth_painting(cell.pixels, job.limits)));
    if (was_opaque && bin.format == BinFormat::LISTS)
        report_tile(*job.crowded, false, status);
    if (status == TileStatus::FINISHED)
        return true;
    const PaintResult result =
        was_opaque ? PaintResult::OPAQUE
                   : paint_bin<PAINTS_GIANTS>(job, shared, tile, bin, status, cell, mode);
    if (result == PaintResult::MET_GIANT)
        return false;

    if (result == PaintResult::CROWDED) {
        status = TileStatus::SAVED_IN_PARTS;
    } else if (result == PaintResult::OPAQUE || region.is_last) {
        if (canvas_channels(&target.canvas) == 4)
            tile_finish<4>(target, tile, cell, shared.bytes);
        else
            tile_finish<3>(target, tile, cell, shared.bytes);
        status = TileStatus::FINISHED;
    } else if (result == PaintResult::PAINTED) {
        cell_save<TileCells>(job, left, top, cell);
        status = TileStatus::SAVED;
    }
    if (threadIdx.x == 0 && !region.is_last) {
        region.tile_statuses[tile_index] = status;
        if (status != TileStatus::FINISHED && result != PaintResult::CROWDED)
            mark_open(region.open_after, bin);
    }
    return true;
}

// Giants are rare and need double precision. Starting their tiles afresh, out of line, leaves all
// the registers to the usual loop.
template <bool MAY_BE_LISTS>
__device__ __noinline__ void shade_tile_with_giants(const SlabJob &job, ShadeMemory &shared) {
    shade_tile<MAY_BE_LISTS, true>(job, shared,
                                   draw_mode(&job.target.canvas, job.shading, &job.stroke));
}

// A block for each tile. With MAY_BE_LISTS, more rows of blocks follow, for the crowded tiles.
template <bool MAY_BE_LISTS, typename Mode>
__global__ void __launch_bounds__(SHADE_THREADS,
                                  Mode::IS_FLAT ? FLAT_BLOCKS_PER_SM : SHADED_BLOCKS_PER_SM)
    shade(const __grid_constant__ SlabJob job) {
    __shared__ ShadeMemory shared;
    const DrawMode mode = Mode::of(job.target.canvas, job.shading, job.stroke);
    if (MAY_BE_LISTS && blockIdx.y >= window_tiles(job.target.window).y) {
        await_binning();
        if (*job.bins.chosen == BinFormat::LISTS)
            shade_crowded_tiles(job, shared, mode);
    } else if (!shade_tile<MAY_BE_LISTS, false>(job, shared, mode)) {
        shade_tile_with_giants<MAY_BE_LISTS>(job, shared);
    }
}

} // namespace

cudaError_t launch_shade(const SlabJob &job, bool overlap, cudaStream_t stream) {
    const bool may_be_lists = job.bins.format == BinFormat::BY_SAMPLE;
    const auto kernel =
        kernel_for(job.target.canvas.edges, job.shading, job.stroke, [&](auto mode) {
            return may_be_lists ? shade<true, decltype(mode)> : shade<false, decltype(mode)>;
        });
    cudaLaunchAttribute early_start = {};
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_start.val.programmaticStreamSerializationAllowed = 1;

    cudaLaunchConfig_t launch = {};
    launch.gridDim = window_tiles(job.target.window);
    if (may_be_lists)
        launch.gridDim.y += DIVIDE_UP(CROWDED_BLOCKS, launch.gridDim.x);
    launch.blockDim = SHADE_THREADS;
    launch.stream = stream;
    launch.attrs = &early_start;
    launch.numAttrs = overlap ? 1 : 0;
    return cudaLaunchKernelEx(&launch, kernel, job);
}

cudaError_t shade_can_overlap(bool *can_overlap) {
    cudaFuncAttributes kernel = {};
    const cudaError_t status =
        cudaFuncGetAttributes(&kernel, shade<false, FixedMode<EDGES_SMOOTH, SHADING_FLAT>>);
    *can_overlap = kernel.ptxVersion >= 90;
    return status;
}
