// The stages of the CPU renderer, which draws a window of the picture in slabs, from the front.
//
//   bin.c         shares a slab between tasks, each of which makes chunks, in its own cache:
//     count.c       pairs each circle with the open tiles under it, and counts each tile's pairs
//     scan.c        turns those counts into the places where the tiles' lists start
//     scatter.c     moves the pairs there, keeping their order
//   shade.c       paints each open tile from its list in every chunk, and finishes those that close
//   window.c      sizes the slabs, and stops when no tile is open
#pragma once

#include <stdatomic.h>

#include "kernels/cpu/isa.h"
#include "kernels/cpu/plan.h"

typedef struct {
    uint32_t bin;
    Entry entry;
} Pair;

// The scratch memory of one thread that bins.
typedef struct {
    Disc discs[CIRCLES_PER_READ];
    Color colors[CIRCLES_PER_READ];
    Pair pairs[];
} Desk;

// A chunk in the making.
typedef struct {
    Circle *circles;
    Pair *pairs;
    size_t circle_count, pair_count;
    size_t most_circles;
} Draft;

// What came of one task's share of a slab.
typedef struct {
    size_t circles; // binned, from the front of its share
    size_t kept, pairs, chunks;
    bool is_cut_short; // its part of the circles or of the lists is full
} BinTask;

typedef struct {
    void *saved_sums; // NULL until something is painted, and if it is finished at once
    BlockSet open;    // 0 once the tile is finished
} TileState;

// One window of a band, being drawn.
typedef struct {
    const Frame *frame;
    const InstructionSet *set;
    Pool *pool;
    bool exact;
    Plan plan;
    void *buffers[BUFFER_COUNT];
    Image band; // its first row is the window's
    Grid grid;
} Drawing;

// The front part of a slab, or all of it, listed by tile.
typedef struct {
    Slab slab;
    const Chunk *chunks; // front first
    size_t chunk_count;
    size_t kept_count; // the circles that touch an open tile
    size_t pair_count;
} Binned;

// Adds the desk's first `count` circles to the draft, from the last one down, until the draft is
// complete or has its most circles. Returns how many are left.
size_t count_pair_circles(const Drawing *drawing, Shading shading, const Desk *desk, size_t count,
                          Draft *draft);
void count_pairs_by_bin(const Draft *draft, uint32_t *counts, size_t bin_count);

// Replaces each count by the sum of those before it.
void scan_counts(uint32_t *counts, size_t bin_count);

// Leaves each bin's cursor at the end of its entries.
void scatter_pairs(const Draft *draft, uint32_t *cursors, Entry *entries);

// Bins at least one circle, and all of the slab if what it keeps fits. `pairs_per_circle` is a
// guess.
Binned bin_slab(const Drawing *drawing, Slab slab, double pairs_per_circle);

// Where tiles save their sums. The grid is cut into parts, which are filled from their starts. So
// few pages are touched when few tiles need them, and threads seldom wait for the same new page.
enum { MOST_SHELVES = 64 };
typedef struct {
    atomic_uint used[MOST_SHELVES];
} Shelves;

// With `is_last`, every tile is finished.
void shade_slab(const Drawing *drawing, const Binned *binned, Shelves *shelves, bool is_last);

void window_draw(Drawing *drawing, PixelBox window);
