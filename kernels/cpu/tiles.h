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
    uint32_t entry_count;
} CircleChunk;

// A point is a flat circle that inks at most this many pixels each way.
enum { POINT_MOST_SIDE = 4 };

typedef struct {
    float x, y, radius, alpha;
} Point;

// A point inks no pixel whose column or row is radius * per_radius + fringe or more away.
typedef struct {
    float per_radius, fringe;
} PointReach;

// tiny_coverage() ends a little short of the radius, so half a pixel needs only 2 x 2. The margin
// is disc_footprint()'s, for the picture's farthest corner.
SHARED_INLINE PointReach point_reach(const Canvas *canvas) {
    const float margin = (float)(canvas->width + 2 * canvas->height + 16) * 0x1p-21F;
    if (canvas->edges == EDGES_HARD)
        return (PointReach){canvas->pixel_count, margin};
    return (PointReach){canvas->pixel_count * (TINY_SPAN / 2), 0.5F + margin};
}

// In canvas units. A circle under this radius inks at most `side` pixels each way; with smooth
// edges it is also under TINY_RADIUS.
SHARED_INLINE float point_radius_limit(const Canvas *canvas, int side) {
    const PointReach rule = point_reach(canvas);
    return (MIN_OF(0.499F * (float)side, 1.92F) - rule.fringe) / rule.per_radius;
}

// A slab of points is copied into pages, each of one tile: this many Points and then, except under
// `density`, as many Colors. Its chunks list pages: an entry is the index of a page's last point,
// counted in Points from `circles`.
enum { PAGE_POINTS = 16 };

SHARED_INLINE size_t page_size(Blend blend) {
    return PAGE_POINTS * (sizeof(Point) + (blend == BLEND_DENSITY ? 0 : sizeof(Color)));
}

// A tile's pixels part-way through drawing, block by block.
typedef struct {
    float red[BLOCK_PIXELS], green[BLOCK_PIXELS], blue[BLOCK_PIXELS], clear[BLOCK_PIXELS];
} OverBlock;

// `mean` is painted as `add` is, and differs only in how it is finished.
typedef struct {
    uint64_t red[BLOCK_PIXELS], green[BLOCK_PIXELS], blue[BLOCK_PIXELS], alpha[BLOCK_PIXELS];
} AddBlock;

typedef struct {
    uint64_t ink[BLOCK_PIXELS];
} DensityBlock;

static inline size_t tile_sums_size(Blend blend) {
    const size_t sizes[] = {[BLEND_OVER] = sizeof(OverBlock),
                            [BLEND_ADD] = sizeof(AddBlock),
                            [BLEND_DENSITY] = sizeof(DensityBlock),
                            [BLEND_MEAN] = sizeof(AddBlock)};
    return sizes[blend] * TILE_BLOCKS;
}
