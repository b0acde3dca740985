// How the CPU renderer divides a picture, and what its stages hand to one another.
//
// A block is 4 x 4 pixels, which one AVX-512 vector holds; being square, it wastes fewer lanes on
// small circles and on edges than a row would. A tile is 8 x 8 blocks, so that its pixels fit the
// first-level cache and any set of its blocks fits 64 bits.
#pragma once

#include "kernels/core/frame.h"

enum {
    BLOCK_SIDE = 4,
    BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE,
    TILE_BLOCKS_ACROSS = 8,
    TILE_BLOCKS = TILE_BLOCKS_ACROSS * TILE_BLOCKS_ACROSS,
    TILE_SIDE = BLOCK_SIDE * TILE_BLOCKS_ACROSS,
    TILE_PIXELS = TILE_SIDE * TILE_SIDE,
    VECTOR_ALIGNMENT = 64,
};

// Bit 8 * row + column stands for a block of a tile.
typedef uint64_t BlockSet;

// The part of a picture that is being drawn, and which of its tiles still need circles.
// Tiles are numbered row by row. The open ones are also numbered among themselves, as bins, so
// that a closed tile costs the binning nothing.
typedef struct {
    PixelBox window;
    PixelBox open_box; // bounds the open tiles
    uint32_t columns, tile_count;
    uint32_t bin_count;
    uint32_t *tile_of_bin;
    // The number of open tiles before each tile. One more entry has their total.
    uint32_t *bins_before;
} TileGrid;

static inline PixelBox grid_tile_box(const TileGrid *grid, uint32_t tile) {
    const int32_t left = grid->window.left + (int32_t)(tile % grid->columns * TILE_SIDE);
    const int32_t top = grid->window.top + (int32_t)(tile / grid->columns * TILE_SIDE);
    return (PixelBox){left, top, MIN_OF(left + TILE_SIDE, grid->window.right),
                      MIN_OF(top + TILE_SIDE, grid->window.bottom)};
}

// Half a cache line. The disc's last field holds its PreparedDisc's `extra`.
typedef struct {
    Disc disc;
    Color color;
} BinnedCircle;

// One circle in one tile's list: its index in its chunk, and then the first and last row and column
// of the blocks that its box touches. So a hidden circle is passed over without being fetched.
typedef uint32_t ListEntry;
enum { SPAN_BITS = 6, SPAN_COUNT = 1 << SPAN_BITS, ENTRY_BOX_BITS = 2 * SPAN_BITS };

SHARED_INLINE uint32_t span_make(uint32_t first, uint32_t last) {
    return first * TILE_BLOCKS_ACROSS + last;
}

SHARED_INLINE ListEntry entry_make(uint32_t circle, uint32_t row_span, uint32_t column_span) {
    return circle << ENTRY_BOX_BITS | row_span << SPAN_BITS | column_span;
}

// Some consecutive circles of a slab, listed by bin, front first.
typedef struct {
    const BinnedCircle *circles;
    const ListEntry *entries;
    const uint32_t *starts; // bin b has entries [starts[b], starts[b + 1])
} CircleChunk;

// A tile's pixels part-way through drawing, block by block.
typedef struct {
    float red[BLOCK_PIXELS], green[BLOCK_PIXELS], blue[BLOCK_PIXELS], clear[BLOCK_PIXELS];
} OverBlock;

typedef struct {
    uint64_t red[BLOCK_PIXELS], green[BLOCK_PIXELS], blue[BLOCK_PIXELS], alpha[BLOCK_PIXELS];
} AddBlock;

typedef struct {
    uint64_t ink[BLOCK_PIXELS];
} DensityBlock;

static inline size_t tile_sums_size(Blend blend) {
    const size_t sizes[] = {[BLEND_OVER] = sizeof(OverBlock),
                            [BLEND_ADD] = sizeof(AddBlock),
                            [BLEND_DENSITY] = sizeof(DensityBlock)};
    return sizes[blend] * TILE_BLOCKS;
}
