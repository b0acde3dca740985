// Paints one slab behind each open tile, front to back, and stops as soon as the tile is opaque.
#include "kernels/cuda/crowded.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/tile_list.cuh"

namespace {

__device__ void await_binning() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

template <bool MAY_BE_LISTS>
__device__ BinFormat bin_format(const DeviceBins &bins) {
    if (MAY_BE_LISTS)
        return *bins.chosen == BinFormat::LISTS ? BinFormat::LISTS : BinFormat::MASKS;
    return bins.format == BinFormat::NONE ? BinFormat::NONE : BinFormat::MASKS;
}

// The last two leave the tile as it was before the slab.
enum class PaintResult { UNTOUCHED, PAINTED, OPAQUE, CROWDED, MET_GIANT };

// Returns whether any pixel is still open.
template <typename Cells>
__device__ bool paint_batch(const SlabJob &job, const ShadeMemory &shared, int count,
                            PixelCell &cell, DrawMode mode) {
    batch_paint<Cells>(shared.batch, count, cell, mode, job.limits);
    return __syncthreads_or(is_worth_painting(cell.pixels, job.limits));
}

template <bool PAINTS_GIANTS>
__device__ PaintResult paint_bin(const SlabJob &job, ShadeMemory &shared, PixelBox tile,
                                 TileBin bin, PixelCell &cell, DrawMode mode) {
    BinCursor cursor = bin_front(job, bin);
    for (bool is_first = true;; is_first = false) {
        const int size = is_first ? FIRST_BATCH : LARGEST_BATCH;
        const int count = bin.is_filtered
                              ? fill_batch_filtered(job, shared, bin, cursor, tile)
                              : fill_batch(job, shared.table, bin, cursor, shared.batch, size);
        const bool has_giant =
            count > 0 && batch_stage<TileCells>(shared.batch, count, job.target.canvas, tile, mode);
        if (is_first && bin.is_filtered && !PAINTS_GIANTS &&
            judge_tile<TileCells>(job, shared, cursor, count, cell))
            return PaintResult::CROWDED;
        if (count == 0)
            return is_first ? PaintResult::UNTOUCHED : PaintResult::PAINTED;
        if (has_giant && !PAINTS_GIANTS)
            return PaintResult::MET_GIANT;
        if (!paint_batch<TileCells>(job, shared, count, cell,
                                    PAINTS_GIANTS ? mode : without_giants(mode)))
            return PaintResult::OPAQUE;
    }
}

// The blocks on an SM start with batches of different sizes, so that some paint while others fetch.
// That saves 7%.
__device__ int first_batch_of_own_list() {
    const unsigned group = (blockIdx.y * gridDim.x + blockIdx.x) / TILES_STARTING_ALIKE;
    return FIRST_BATCH * (1 + group % (LARGEST_BATCH / FIRST_BATCH));
}

__device__ PaintResult paint_own_list(const SlabJob &job, ShadeMemory &shared, PixelBox tile,
                                      TileBin bin, PixelCell &cell, DrawMode mode) {
    BinCursor cursor = bin_front(job, bin);
    bin_load_table(job, shared.table, bin, cursor);
    int count = min(cursor.left, first_batch_of_own_list());
    bool has_giant = count > 0 && stage_own_list(job, shared, cursor, count, tile, mode);
    if (judge_tile<ListCells>(job, shared, cursor, count, cell))
        return PaintResult::CROWDED;
    if (count == 0)
        return PaintResult::UNTOUCHED;
    while (!has_giant) {
        if (!paint_batch<ListCells>(job, shared, count, cell, without_giants(mode)))
            return PaintResult::OPAQUE;
        count = min(cursor.left, LARGEST_BATCH);
        if (count == 0)
            return PaintResult::PAINTED;
        has_giant = stage_own_list(job, shared, cursor, count, tile, mode);
    }
    return PaintResult::MET_GIANT;
}

// Each call names its bin's format outright, and so is compiled without the branches for others.
template <bool MAY_BE_LISTS, bool PAINTS_GIANTS>
__device__ PaintResult paint_tile(const SlabJob &job, ShadeMemory &shared, PixelBox tile,
                                  TileBin bin, PixelCell &cell, DrawMode mode) {
    if constexpr (MAY_BE_LISTS && !PAINTS_GIANTS) {
        const auto as = [&](BinFormat format, bool is_filtered) {
            return TileBin{bin.column, bin.row, format, is_filtered};
        };
        if (bin.format == BinFormat::LISTS && bins_are_tiles(job.bins))
            return paint_own_list(job, shared, tile, as(BinFormat::LISTS, false), cell, mode);
        if (bin.format == BinFormat::LISTS)
            return paint_bin<false>(job, shared, tile, as(BinFormat::LISTS, true), cell, mode);
        bin = as(BinFormat::MASKS, false);
    }
    return paint_bin<PAINTS_GIANTS>(job, shared, tile, bin, cell, mode);
}

__device__ void record_status(const RegionState &region, TileStatus status) {
    if (fresh_thread_index() == 0 && !region.is_last)
        region.status() = status;
}

// Returns false, having written no pixel, where it meets a giant that it cannot paint.
template <bool MAY_BE_LISTS, bool PAINTS_GIANTS>
__device__ bool shade_tile(const SlabJob &job, ShadeMemory &shared, DrawMode mode) {
    const DrawTarget &target = job.target;
    const RegionState &region = job.region;
    const int left = static_cast<int>(blockIdx.x) * TILE, top = static_cast<int>(blockIdx.y) * TILE;
    const PixelBox tile = cells_box<TileCells>(target.window, left, top);
    PixelCell cell = blank_cell<TileCells>(target.canvas, tile);
    await_binning();

    const TileStatus before = region.status_before_slab();
    const BinFormat format = bin_format<MAY_BE_LISTS>(job.bins);
    const bool is_list = format == BinFormat::LISTS;
    const TileBin bin = {left >> job.bins.column_shift, top >> job.bins.row_shift, format, is_list};
    if (before != TileStatus::BLANK && before != TileStatus::FINISHED)
        cell_restore<TileCells>(job, left, top, cell);

    // An opaque tile must not read its bin, which the binning may have skipped.
    const bool was_opaque = before == TileStatus::FINISHED ||
                            (before == TileStatus::SAVED_IN_PARTS &&
                             !__syncthreads_or(is_worth_painting(cell.pixels, job.limits)));
    if (was_opaque && is_list)
        report_tile(job, false);
    if (before == TileStatus::FINISHED)
        return true;
    const PaintResult result =
        was_opaque ? PaintResult::OPAQUE
                   : paint_tile<MAY_BE_LISTS, PAINTS_GIANTS>(job, shared, tile, bin, cell, mode);
    if (result == PaintResult::MET_GIANT)
        return false;

    const bool is_finished = result == PaintResult::OPAQUE || region.is_last;
    if (result == PaintResult::CROWDED) {
        record_status(region, TileStatus::SAVED_IN_PARTS);
    } else if (is_finished) {
        if (canvas_channels(&target.canvas) == 4)
            tile_finish<4>(target, tile, cell, shared.bytes);
        else
            tile_finish<3>(target, tile, cell, shared.bytes);
        record_status(region, TileStatus::FINISHED);
    } else {
        if (result == PaintResult::PAINTED)
            cell_save<TileCells>(job, left, top, cell);
        if (result == PaintResult::PAINTED || region.is_first)
            record_status(region,
                          result == PaintResult::PAINTED ? TileStatus::SAVED : TileStatus::BLANK);
        if (fresh_thread_index() == 0)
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
        if (bin_format<MAY_BE_LISTS>(job.bins) == BinFormat::LISTS)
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
