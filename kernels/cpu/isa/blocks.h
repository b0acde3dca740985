// Sets of a tile's blocks, and the blocks' pixels as vectors.
#pragma once

#include "kernels/core/shade.h"
#include "kernels/cpu/isa.h"

// The blocks in the columns, and in the rows, of each span_make(first, last).
#define SPAN_ONES(first, last, step)                                                               \
    ((~UINT64_C(0) << (first) * (step)) & (~UINT64_C(0) >> (64 - ((last) + 1) * (step))))
#define COLUMN_SPAN(first, last) (SPAN_ONES(first, last, 1) * UINT64_C(0x0101010101010101))
#define ROW_SPAN(first, last) SPAN_ONES(first, last, TILE_BLOCKS_ACROSS)
#define FROM(span, f)                                                                              \
    span(f, 0), span(f, 1), span(f, 2), span(f, 3), span(f, 4), span(f, 5), span(f, 6), span(f, 7)
#define ALL(span)                                                                                  \
    FROM(span, 0), FROM(span, 1), FROM(span, 2), FROM(span, 3), FROM(span, 4), FROM(span, 5),      \
        FROM(span, 6), FROM(span, 7)
static const BlockSet COLUMN_SPANS[SPAN_COUNT] = {ALL(COLUMN_SPAN)};
static const BlockSet ROW_SPANS[SPAN_COUNT] = {ALL(ROW_SPAN)};

LANES_INLINE BlockSet entry_blocks(ListEntry entry) {
    return COLUMN_SPANS[entry % SPAN_COUNT] & ROW_SPANS[entry / SPAN_COUNT % SPAN_COUNT];
}

LANES_INLINE Pixels pixels_load(const OverBlock *block, int at) {
    return (Pixels){lanes_load(block->red + at), lanes_load(block->green + at),
                    lanes_load(block->blue + at), lanes_load(block->clear + at)};
}

LANES_INLINE void pixels_store(OverBlock *block, int at, Pixels pixels) {
    lanes_store(block->red + at, pixels.red);
    lanes_store(block->green + at, pixels.green);
    lanes_store(block->blue + at, pixels.blue);
    lanes_store(block->clear + at, pixels.clear);
}

// Pixels past the picture's edge start closed, or they might keep their block open for ever.
static void close_pixels_outside(OverBlock *sums, uint32_t width, uint32_t height) {
    for (uint32_t row = 0; row < TILE_SIDE; row++)
        for (uint32_t column = row < height ? width : 0; column < TILE_SIDE; column++) {
            OverBlock *block = &sums[row / BLOCK_SIDE * TILE_BLOCKS_ACROSS + column / BLOCK_SIDE];
            block->clear[row % BLOCK_SIDE * BLOCK_SIDE + column % BLOCK_SIDE] = 0;
        }
}

static BlockSet blank(const TileJob *job) {
    const Blend blend = job->frame->canvas.blend;
    const uint32_t width = (uint32_t)(job->box.right - job->box.left);
    const uint32_t height = (uint32_t)(job->box.bottom - job->box.top);
    if (blend == BLEND_OVER) {
        OverBlock *sums = job->sums;
        for (int block = 0; block < TILE_BLOCKS; block++)
            for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT)
                pixels_store(&sums[block], at, pixels_blank());
        if (width % BLOCK_SIDE != 0 || height % BLOCK_SIDE != 0)
            close_pixels_outside(sums, width, height);
    } else {
        memset(job->sums, 0, tile_sums_size(blend));
    }
    return entry_blocks(entry_make(0, span_make(0, (height - 1) / BLOCK_SIDE),
                                   span_make(0, (width - 1) / BLOCK_SIDE)));
}
