// The stages of the CPU renderer, which draws a window of the picture in slabs, from the front.
//
//   window.c   sizes the slabs, and stops when no tile is open
//   bin.c      splits a slab between tasks, each of which makes chunks in its own cache
//   chunk.c    pairs each circle with the open tiles under it, and sorts the pairs by tile
//   shade.c    paints each open tile from its list in every chunk, and finishes those that close
//
// Points have two shorter ways, which give the same pixels:
//   pages.c    takes the place of chunk.c, and copies each point straight to its tile's list
//   planes.c   takes the place of all the stages under `density`, where the picture is small enough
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
    bool is_points; // its chunks list pages
} BinnedSlab;

// Adds the first `count` circles of `scratch`, from the last one down, until the chunk is full of
// pairs or of circles. Returns how many are left.
size_t chunk_add_circles(const WindowJob *job, Shading shading, const BinScratch *scratch,
                         size_t count, ChunkBuilder *builder);

// Writes the chunk's lists to `words`, which has room for its pairs and `bin_count` + 1 more.
CircleChunk chunk_finish(const ChunkBuilder *builder, size_t bin_count, uint32_t *words);

static inline BinScratch *scratch_at(const WindowJob *job, size_t index) {
    return (BinScratch *)((char *)job->buffers[BUFFER_SCRATCH] + index * job->plan.scratch_bytes);
}

// Reads the last of the `available` circles from `first` on, and returns how many.
size_t scratch_read(BinScratch *scratch, const Frame *frame, uint64_t first, size_t available);

// A task keeps this many pages free: for a group of points on four tiles each, and to prefetch.
enum { SPARE_PAGES = 4 * CIRCLES_PER_GROUP + PAGES_AHEAD + 1 };

// Copies a task's share of a slab into pages, from the front, and leaves a pair for each page in
// `builder`. It stops short where that is full, or near a circle that is not a point.
BinResult pages_fill(const WindowJob *job, Slab share, BinScratch *scratch, ChunkBuilder *builder);

// Bins the front of a slab as points, which may be none of it.
BinnedSlab bin_points(const WindowJob *job, Slab slab);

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

// Writes a tile's pixels to the band.
void shade_finish_tile(const WindowJob *window_job, const TileJob *job);

// Draws the whole window, unless it meets a circle that is not a point: then it returns false, and
// has drawn nothing.
bool planes_draw(const WindowJob *job);

void window_draw(WindowJob *job, PixelBox window);

// For plan_sparse_band(). Returns false, having drawn nothing, where the circles do not fit.
bool window_draw_in_one_slab(WindowJob *job, PixelBox window, size_t *circles_kept);
