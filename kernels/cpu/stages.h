// The stages of the CPU renderer, which draws a window of the picture in slabs, from the front.
//
//   window.c   sizes the slabs, and stops when no tile is open
//   bin.c      splits a slab between tasks, each of which makes chunks in its own cache
//   chunk.c    pairs each circle with the open tiles under it, and sorts the pairs by tile
//   shade.c    paints each open tile from its list in every chunk, and finishes those that close
#pragma once

#include <stdatomic.h>

#include "kernels/cpu/isa.h"
#include "kernels/cpu/plan.h"

typedef struct {
    uint32_t bin;
    ListEntry entry;
} BinPair;

// The scratch memory of one thread that bins.
typedef struct {
    Disc discs[CIRCLES_PER_READ];
    Color colors[CIRCLES_PER_READ];
    BinPair pairs[];
} BinScratch;

// A chunk whose pairs are not yet sorted.
typedef struct {
    BinnedCircle *circles;
    BinPair *pairs;
    size_t circle_count, pair_count;
    size_t most_circles;
} ChunkBuilder;

// The result of one task's share of a slab.
typedef struct {
    size_t circles; // binned, from the front of its share
    size_t kept, pairs, chunks;
    bool is_cut_short; // its part of the circles or of the lists is full
} BinResult;

typedef struct {
    void *saved_sums; // NULL until something is painted, and if it is finished at once
    BlockSet open;    // 0 once the tile is finished
} TileProgress;

// What all stages need to draw one window of a band.
typedef struct {
    const Frame *frame;
    const InstructionSet *set;
    Pool *pool;
    bool exact;
    BandPlan plan;
    void *buffers[BUFFER_COUNT];
    Image band; // its first row is the window's
    TileGrid grid;
} WindowJob;

// The front part of a slab, or all of it, listed by tile.
typedef struct {
    Slab slab;
    const CircleChunk *chunks; // front first
    size_t chunk_count;
    size_t kept_count; // the circles that touch an open tile
    size_t pair_count;
} BinnedSlab;

// Adds the first `count` circles of `scratch`, from the last one down, until the chunk is full of
// pairs or of circles. Returns how many are left.
size_t chunk_add_circles(const WindowJob *job, Shading shading, const BinScratch *scratch,
                         size_t count, ChunkBuilder *builder);

// Writes the chunk's lists to `words`, which has room for its pairs and `bin_count` + 1 more.
CircleChunk chunk_finish(const ChunkBuilder *builder, size_t bin_count, uint32_t *words);

// Bins at least one circle, and all of the slab if what it keeps fits. `pairs_per_circle` is a
// guess.
BinnedSlab bin_slab(const WindowJob *job, Slab slab, double pairs_per_circle);

// Where tiles save their sums. The grid is cut into parts, which are filled from their starts. So
// few pages are touched when few tiles need them, and threads seldom wait for the same new page.
enum { MOST_SUMS_PARTS = 64 };
typedef struct {
    atomic_uint used[MOST_SUMS_PARTS];
} SumsAllocator;

// With `is_last`, every tile is finished.
void shade_slab(const WindowJob *job, const BinnedSlab *binned, SumsAllocator *allocator,
                bool is_last);

void window_draw(WindowJob *job, PixelBox window);
