// Tiles that have too many of a slab's circles for one block, and would hold up the launch.
//
// A tile's block judges from its first batch, and lists a crowded tile instead of painting it. The
// last blocks of the launch wait until every tile is judged, and then share the listed ones in
// small parts. Like CUB's scan, this relies on blocks starting in order.
#pragma once

#include <cuda/atomic>

#include "kernels/cuda/bin_reader.cuh"
#include "kernels/cuda/tile_output.cuh"

constexpr int PART_WIDTH = PartCells::COLUMNS * PartCells::WIDTH;
constexpr int PART_HEIGHT = PartCells::ROWS * PartCells::HEIGHT;
constexpr int PARTS_ACROSS = TILE / PART_WIDTH, PARTS = PARTS_ACROSS * (TILE / PART_HEIGHT);

using DeviceCounter = cuda::atomic_ref<uint32_t, cuda::thread_scope_device>;

// A block takes as long as its busiest open cell. So a tile's circles count for more, the more
// unevenly its first batch, which has `count` of them, falls on its cells.
template <typename Cells>
__device__ inline bool is_crowded(const SlabJob &job, ShadeMemory &shared, BinCursor cursor,
                                  int count, const PixelCell &cell) {
    if (cursor.left == 0)
        return false;
    const uint32_t total = shared.table.total;
    const float circles = count * __fdividef(total, total - cursor.left);
    if (circles * MOST_UNEVENNESS < job.most_for_tile)
        return false;
    const uint32_t visits =
        CellLines<Cells>(shared.batch, own_cell<Cells>()).count(LARGEST_BATCH - count);
    const uint32_t all_visits = block_scan(visits, shared.table.warp_totals).total;
    const float unevenness = is_worth_painting(cell.pixels, job.limits)
                                 ? __fdividef(visits * SHADE_THREADS, all_visits + 1)
                                 : 0;
    return __syncthreads_or(circles * fmaxf(unevenness, USUAL_UNEVENNESS) > job.most_for_tile);
}

// Every tile's block calls this once, where the bins are lists.
__device__ inline void report_tile(const SlabJob &job, bool is_crowded) {
    if (fresh_thread_index() != 0)
        return;
    CrowdedTiles &crowded = *job.crowded;
    if (is_crowded) {
        crowded.tiles[atomicAdd(&crowded.count, 1)] = {static_cast<uint8_t>(blockIdx.x),
                                                       static_cast<uint8_t>(blockIdx.y),
                                                       job.region.status_before_slab()};
        cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    }
    atomicAdd(&crowded.judged, 1);
}

// Lists the tile if its first batch shows it to be crowded, and returns whether it did.
template <typename Cells>
__device__ inline bool judge_tile(const SlabJob &job, ShadeMemory &shared, BinCursor cursor,
                                  int count, const PixelCell &cell) {
    const bool is_listed = is_crowded<Cells>(job, shared, cursor, count, cell);
    report_tile(job, is_listed);
    return is_listed;
}

// The smallest box that holds a part's open cells.
__device__ inline PixelBox open_box(ShadeMemory &shared, PixelBox part, const PixelCell &cell,
                                    ClearLimits limits) {
    const CellPlace place = own_cell<PartCells>();
    const uint32_t own = 1U << place.column | 1U << (PartCells::COLUMNS + place.row);
    const uint32_t of_warp = warp_or(is_worth_painting(cell.pixels, limits) ? own : 0);
    if (lane_index() == 0)
        shared.open_lines[warp_index()] = of_warp;
    __syncthreads();
    uint32_t lines = 0;
    for (const uint32_t each : shared.open_lines)
        lines |= each;
    if (lines == 0)
        return {};
    const int columns = lines & bit_run(0, PartCells::COLUMNS), rows = lines >> PartCells::COLUMNS;
    return {part.left + (__ffs(columns) - 1) * PartCells::WIDTH,
            part.top + (__ffs(rows) - 1) * PartCells::HEIGHT,
            part.left + (WARP - __clz(columns)) * PartCells::WIDTH,
            part.top + (WARP - __clz(rows)) * PartCells::HEIGHT};
}

// Returns whether any pixel is still open.
__device__ __forceinline__ bool paint_part(const SlabJob &job, ShadeMemory &shared, PixelBox part,
                                           TileBin bin, PixelCell &cell, DrawMode mode) {
    for (BinCursor cursor = bin_front(job, bin);;) {
        const PixelBox open = open_box(shared, part, cell, job.limits);
        if (box_is_empty(open))
            return false;
        const int count = fill_batch_filtered(job, shared, bin, cursor, open);
        if (count == 0)
            return true;
        if (batch_stage<PartCells>(shared.batch, count, job.target.canvas, part, mode))
            batch_paint<PartCells>(shared.batch, count, cell, mode, job.limits);
        else
            batch_paint<PartCells>(shared.batch, count, cell, without_giants(mode), job.limits);
    }
}

__device__ __forceinline__ void shade_part(const SlabJob &job, ShadeMemory &shared,
                                           CrowdedTile tile, int number, DrawMode mode) {
    const int left = tile.column * TILE + number % PARTS_ACROSS * PART_WIDTH;
    const int top = tile.row * TILE + number / PARTS_ACROSS * PART_HEIGHT;
    const PixelBox part = cells_box<PartCells>(job.target.window, left, top);
    PixelCell cell = blank_cell<PartCells>(job.target.canvas, part);
    if (tile.status != TileStatus::BLANK)
        cell_restore<PartCells>(job, left, top, cell);

    const TileBin bin = {left >> job.bins.column_shift, top >> job.bins.row_shift, BinFormat::LISTS,
                         true};
    const bool is_open = paint_part(job, shared, part, bin, cell, mode);

    // If no pixel of the picture is left open, there will be no later slab to finish these.
    if (!is_open || job.region.is_last)
        part_finish(job.target, left, top, cell);
    if (job.region.is_last)
        return;
    cell_save<PartCells>(job, left, top, cell);
    if (is_open && threadIdx.x == 0)
        mark_open(job.region.open_after, bin);
}

// Takes parts of listed tiles until none is left.
__device__ __forceinline__ void shade_crowded_tiles(const SlabJob &job, ShadeMemory &shared,
                                                    DrawMode mode) {
    CrowdedTiles &crowded = *job.crowded;
    if (threadIdx.x == 0) {
        const dim3 tiles = window_tiles(job.target.window);
        while (DeviceCounter(crowded.judged).load(cuda::memory_order_relaxed) < tiles.x * tiles.y)
            __nanosleep(JUDGED_POLL_NANOSECONDS);
        cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
    }
    for (;;) {
        if (threadIdx.x == 0) {
            const uint32_t parts = crowded.count * PARTS;
            const uint32_t part = parts > 0 ? atomicAdd(&crowded.parts_taken, 1) : 0;
            shared.part = part < parts ? static_cast<int>(part) : -1;
        }
        __syncthreads();
        const int part = shared.part;
        if (part < 0)
            return;
        shade_part(job, shared, crowded.tiles[part / PARTS], part % PARTS, mode);
    }
}
