// A batch of a tile's circles in shared memory, and the loop that paints it.
//
// Masks tell which circles touch each column and each row of the tile's cells. A thread ANDs its
// column's with its row's and visits only those circles, so the lanes of a warp paint different
// circles at once, and small ones leave few lanes idle.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/lanes_cell.cuh"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/warp.cuh"

#include "kernels/core/shade.h"

constexpr int WORDS_PER_LOAD = 4;
constexpr int BATCH_STEP = WORDS_PER_LOAD * WARP;
static_assert(SHADE_THREADS % BATCH_STEP == 0 && LARGEST_BATCH % SHADE_THREADS == 0);
static_assert(CELL_COLUMNS + CELL_ROWS <= WARP && LARGEST_BATCH <= WARP * WARP);

// Higher slots are nearer the front.
struct Batch {
    float4 brushes[LARGEST_BATCH]; // discs, until they are staged
    float4 colors[LARGEST_BATCH];
    // Columns of cells, then rows. The padding spreads a warp's lines over the banks.
    alignas(16) uint32_t lines[WARP][LARGEST_BATCH / WARP + WORDS_PER_LOAD];
};

// A thread's pixels.
struct Cell {
    unsigned column, row; // among the tile's cells
    Lanes x, y;
    Pixels pixels;
};

// Starts copying a circle, past the registers, into a slot that this thread will stage.
__device__ inline void batch_fetch(Batch &batch, int slot, const Circles &circles, uint32_t index) {
    __pipeline_memcpy_async(&batch.brushes[slot], &circles.discs[index], sizeof(Disc));
    __pipeline_memcpy_async(&batch.colors[slot], &circles.colors[index], sizeof(Color));
}

__device__ inline void batch_await_fetches() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

// The lines of the cells that hold pixels [first, end).
__device__ inline uint32_t cell_lines(unsigned first, unsigned end, unsigned cell_size,
                                      unsigned first_line) {
    return bit_run(first_line + first / cell_size, DIVIDE_UP(end, cell_size) - first / cell_size);
}

// A whole warp calls this, for 32 consecutive slots. Returns whether the slot holds a giant.
__device__ inline bool batch_stage(Batch &batch, int slot, bool is_filled, const Canvas &canvas,
                                   PixelBox tile, Technique technique) {
    uint32_t lines = 0;
    bool is_giant = false;
    if (is_filled) {
        const float4 fetched = batch.brushes[slot];
        const Disc disc = {fetched.x, fetched.y, fetched.z, fetched.w};
        const PixelBox box = disc_box(&canvas, disc, tile);
        if (!box_is_empty(box))
            lines =
                cell_lines(box.left - tile.left, box.right - tile.left, CELL_WIDTH, 0) |
                cell_lines(box.top - tile.top, box.bottom - tile.top, CELL_HEIGHT, CELL_COLUMNS);
        if (brush_differs_from_disc(technique))
            batch.brushes[slot].w = brush_make(disc, technique).extra;
        is_giant = disc.radius > technique.giant_radius;
    }
    batch.lines[lane_index()][slot / WARP] =
        __any_sync(ALL_LANES, lines) ? warp_transpose(lines) : 0;
    return is_giant;
}

// Bit i is set where word i of both lines has a circle in common.
__device__ inline uint32_t words_in_common(const uint32_t *column, const uint32_t *row, int slots) {
    uint32_t words = 0;
#pragma unroll
    for (int word = 0; word < LARGEST_BATCH / WARP; word += WORDS_PER_LOAD) {
        if (word * WARP >= slots)
            break;
        const uint4 a = *reinterpret_cast<const uint4 *>(column + word);
        const uint4 b = *reinterpret_cast<const uint4 *>(row + word);
        words |= (a.x & b.x ? 1U << word : 0) | (a.y & b.y ? 2U << word : 0) |
                 (a.z & b.z ? 4U << word : 0) | (a.w & b.w ? 8U << word : 0);
    }
    return words;
}

__device__ inline bool is_worth_painting(const Pixels &pixels, Limits limits) {
    return lanes_largest(pixels.clear) >= limits.stop_below;
}

// Paints the first `slots` slots behind the cell's pixels.
__device__ inline void batch_paint(const Batch &batch, int slots, Cell &cell, Technique technique,
                                   Limits limits) {
    const uint32_t *column = batch.lines[cell.column], *row = batch.lines[CELL_COLUMNS + cell.row];
    uint32_t words = words_in_common(column, row, slots), circles = 0;
    int word = 0;
    while ((words | circles) != 0 && is_worth_painting(cell.pixels, limits)) {
        if (circles == 0) {
            word = take_highest_bit(words);
            circles = column[word] & row[word];
        }
        const int slot = word * WARP + take_highest_bit(circles);
        const float4 brush = batch.brushes[slot], color = batch.colors[slot];
        const Stroke stroke =
            brush_stroke({brush.x, brush.y, brush.z, brush.w}, {color.x, color.y, color.z, color.w},
                         cell.x, cell.y, technique);
        cell.pixels =
            pixels_paint_behind(cell.pixels, pixels_open(cell.pixels, limits.closed_below), stroke);
    }
}
