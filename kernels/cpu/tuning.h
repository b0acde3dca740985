// The CPU renderer's tuning numbers. None of them changes a pixel.
//
// On one core the optimum is broad: halving or doubling a batch, chunk or slab moves a frame by
// about a tenth at most, except where its comment says more.
#pragma once

#include <stddef.h>

enum {
    // Circles asked of a layer at once: enough to hide the cost of seeking in a generator, and
    // 128 KB, which stays in the second-level cache.
    CIRCLES_PER_READ = 4096,
    // Circles whose boxes are found together, in vectors: a bit of a word for each.
    CIRCLES_PER_GROUP = 64,

    // A chunk costs a word for every tile, and a mispredicted branch for every tile that it
    // touches, so it should hold many pairs for each. Past the most, it falls out of the cache.
    CHUNK_PAIRS_PER_TILE = 32,
    CHUNK_LEAST_PAIRS = 8 << 10,
    CHUNK_MOST_PAIRS = 128 << 10,

    // Handing a thread less than this costs more than it saves.
    TASK_LEAST_PAIRS = 2048,
    // Circles on more tiles than this may differ so much in cost that they need smaller tasks.
    UNEVEN_PAIRS_PER_CIRCLE = 64,
    // More tasks than threads even out their loads.
    TASKS_PER_THREAD = 3,
    // Neighbouring tiles share cache lines of the picture and of each chunk, so a task takes a few.
    TILES_PER_TASK = 4,

    // Each slab brings the pixels of every open tile back into the cache. With this many circles
    // to a tile that costs little, and the slab is still only half the size of those pixels.
    // Half as many are 14% slower on specks; twice as many gain 4%.
    SLAB_CIRCLES_PER_TILE = 256,
    // A slab has fixed costs of about as many circles as this.
    SLAB_LEAST_CIRCLES = 512,
    // Keeps threads busy between slabs when few tiles are open.
    SLAB_CIRCLES_PER_THREAD = 16 << 10,
    // Room for the tile lists. A slab of large circles fills this first.
    SLAB_WORDS_PER_CIRCLE = 6,
    // Binning this many circles into a tile costs about as much as saving its pixels for another
    // slab, so the first slab is never made smaller.
    FIRST_SLAB_PAIRS_PER_TILE = 64,

    // A circle on at most this many open blocks of a tile joins a queue of fragments, which is then
    // painted with no branch to mispredict. A larger one gets a loop of its own.
    QUEUE_MOST_BLOCKS = 8,
    QUEUE_FRAGMENTS = 128,
    // Circles fetched together, so that their cache misses overlap. Half as many are up to 19%
    // slower.
    BATCH_CIRCLES = 64,
    // Finding the closed blocks costs about ten fragments, and finding them late costs fragments
    // too.
    FRAGMENTS_PER_CHECK = 96,

    // With this many circles, most of a tile's saved pixels will be needed, and fetching them in
    // order beats missing the cache on each block, by a fifth of a frame of specks.
    PREFETCH_LEAST_ENTRIES = 32,

    // A slab of points is binned faster, so bringing back the tiles' pixels weighs more in it.
    SLAB_POINTS_PER_TILE = 512,
    // Each task leaves a page of each tile part empty, so it should fill a few.
    TASK_POINTS_PER_TILE = 48,
    // Pages emptier than this are no faster than chunks of circles.
    LEAST_POINTS_PER_PAGE = 8,
    // Pages are prefetched this far ahead, both when written and when painted.
    PAGES_AHEAD = 4,
    // Slabs that a larger circle cuts short waste their binning. After this many in a window, the
    // rest is not tried as points.
    MOST_POINT_FAILURES = 3,

    // Clearing a plane and adding it up cost as much as this many points save.
    PLANE_LEAST_POINTS_PER_TILE = 256,
    // Past this, a plane misses the caches so often that pages are faster.
    PLANE_MOST_TILES = 2560,
    // A thread reads this many in a row, so that the processor prefetches their columns.
    PLANE_CIRCLES_PER_TURN = 8 * CIRCLES_PER_READ,
    // Inks are added to a plane in runs, and each sum is prefetched this many inks ahead. With no
    // prefetching, a plane that has left the cache takes over twice as long.
    INK_QUEUE_LENGTH = 256,
    INKS_AHEAD = 128,

    // Fewer circles are read again for each band in less time than its pixels take.
    SPARSE_LEAST_CIRCLES = 64 << 10,
    // A sparse band keeps few of the circles that it reads, so small chunks cost it nothing.
    SPARSE_CHUNK_PAIRS_PER_TILE = 2,

    // A band has up to this many tiles, a picture of 4096 x 4096, and more only for circles so
    // many that reading them again for each band would show.
    BAND_TILES = 16 << 10,
    // Past this, a chunk would hold under two pairs for each tile.
    BAND_MOST_TILES = CHUNK_MOST_PAIRS / 2,
};

// The first slab is sized to lay this much optical depth on the average pixel. A pixel closes at
// 7.6; the rest is for pixels with less than the average, so that most tiles are finished in one
// visit.
#define FIRST_SLAB_DEPTH 20.0

// Circles outside the window take no memory, so a slab is made longer by the share expected inside.
// Guessing too low wastes the work of the tasks behind one that fills up.
#define SHARE_MARGIN 1.125
#define LEAST_SHARE_IN_WINDOW (1.0 / 16)

// Of the circles, in the window. With less, pages pass over the others faster than planes.
#define PLANE_LEAST_SHARE 0.5

// Holds 4096 x 4096 in one band under any blend, and keeps the largest job under 1 GB.
#define DEFAULT_MEMORY ((size_t)736 << 20)
// The part of it that tiles must leave for circles and their lists; of a smaller cap, a quarter.
#define LEAST_SLAB_MEMORY ((size_t)152 << 20)
