// A batch of a tile's circles in shared memory, and the loop that paints it.
//
// Masks tell which circles touch each column and each row of the tile's quads. A thread ANDs its
// column's with its row's and visits only those circles, so the lanes of a warp paint different
// circles at once, and small ones leave few lanes idle.
#pragma once

#include "kernels/cuda/lanes_quad.cuh"
#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/warp.cuh"

#include "kernels/core/shade.h"

constexpr int BATCH_WORDS = BATCH / WARP;
static_assert(BATCH % SHADE_THREADS == 0 && BATCH_WORDS <= WARP);

struct Batch {
    float4 brushes[BATCH];
    float4 colors[BATCH];
    // Columns of quads, then rows. The padding spreads a warp's lines over the banks.
    alignas(16) uint32_t lines[2 * TILE_QUADS][BATCH_WORDS + 4];
};

// A thread's pixels.
struct Quad {
    int column, row; // among the tile's quads
    Lanes x, y;
    Pixels pixels;
};

// A whole warp calls this, for 32 consecutive slots. Higher slots are nearer the front.
__device__ inline void batch_stage(Batch &batch, int slot, bool is_circle, Disc disc, Color color,
                                   const Canvas &canvas, PixelBox tile, Technique technique) {
    const PixelBox box = disc_box(&canvas, disc, tile);
    uint32_t lines = 0;
    if (is_circle && !box_is_empty(box)) {
        const Brush brush = brush_make(disc, technique);
        batch.brushes[slot] = {brush.x, brush.y, brush.radius, brush.extra};
        batch.colors[slot] = {color.red, color.green, color.blue, color.alpha};
        lines = bit_span((box.left - tile.left) >> 1, (box.right - 1 - tile.left) >> 1) |
                bit_span((box.top - tile.top) >> 1, (box.bottom - 1 - tile.top) >> 1) << TILE_QUADS;
    }
    batch.lines[lane_index()][slot / WARP] =
        __any_sync(ALL_LANES, lines) ? warp_transpose(lines) : 0;
}

// The same for 32 slots without a circle.
__device__ inline void batch_stage_nothing(Batch &batch, int slot) {
    batch.lines[lane_index()][slot / WARP] = 0;
}

// Bit i is set where word i of both lines has a circle in common.
__device__ inline uint32_t words_in_common(const uint32_t *column, const uint32_t *row) {
    uint32_t words = 0;
#pragma unroll
    for (int word = 0; word < BATCH_WORDS; word += 4) {
        const uint4 a = *reinterpret_cast<const uint4 *>(column + word);
        const uint4 b = *reinterpret_cast<const uint4 *>(row + word);
        words |= (a.x & b.x ? 1U << word : 0) | (a.y & b.y ? 2U << word : 0) |
                 (a.z & b.z ? 4U << word : 0) | (a.w & b.w ? 8U << word : 0);
    }
    return words;
}

__device__ inline bool is_worth_painting(Pixels pixels, Limits limits) {
    return lanes_largest(pixels.clear) >= limits.stop_below;
}

// The quad's pixels with the batch painted behind them.
__device__ inline Pixels batch_paint(const Batch &batch, Quad quad, Technique technique,
                                     Limits limits) {
    const uint32_t *column = batch.lines[quad.column], *row = batch.lines[TILE_QUADS + quad.row];
    uint32_t words = words_in_common(column, row), circles = 0;
    int word = 0;
    while ((words | circles) != 0 && is_worth_painting(quad.pixels, limits)) {
        if (circles == 0) {
            word = take_highest_bit(words);
            circles = column[word] & row[word];
        }
        const int slot = word * WARP + take_highest_bit(circles);
        const float4 brush = batch.brushes[slot], color = batch.colors[slot];
        const Stroke stroke =
            brush_stroke({brush.x, brush.y, brush.z, brush.w}, {color.x, color.y, color.z, color.w},
                         quad.x, quad.y, technique);
        quad.pixels =
            pixels_paint_behind(quad.pixels, pixels_open(quad.pixels, limits.closed_below), stroke);
    }
    return quad.pixels;
}
