// The GPU renderer's sizes, and why each has its value. Times are from an H100 at 1024 x 1024.
#pragma once

#include <stddef.h>

constexpr int WARP = 32;

constexpr int TILE_SHIFT = 5;
constexpr int TILE = 1 << TILE_SHIFT;
constexpr int SHADE_THREADS = 128;

// The pixels that a thread paints together.
struct CellSize {
    int width, height;
};

// A block shades a tile, and each thread a cell of it. A cell's pixels share the work of choosing
// and loading a circle: with 2 x 2, large circles take a quarter longer.
struct TileCells {
    static constexpr int WIDTH = 4, HEIGHT = 2, COLUMNS = 8, ROWS = 16;
    static constexpr bool HAS_DIAGONALS = true;
};

// The same, for a tile that has a list to itself. Its circles are small, so their boxes will do.
struct ListCells : TileCells {
    static constexpr bool HAS_DIAGONALS = false;
};

// A crowded tile is split into eight parts, each for one block. With cells of 2 x 1 and four parts,
// clusters take nearly twice as long.
struct PartCells {
    static constexpr int WIDTH = 1, HEIGHT = 1, COLUMNS = 16, ROWS = 8;
    static constexpr bool HAS_DIAGONALS = false;
};

// Parts cost twice the work of a whole tile, so a tile is crowded only where its load is over
// this, and over this share of the slab's circles. The load is its circles times their unevenness:
// how many more its busiest cell meets than the mean cell.
constexpr unsigned LEAST_CROWDED = 4000;
constexpr unsigned CROWDED_SHARE = 200;
constexpr float USUAL_UNEVENNESS = 2;
// A tile that even this would not make crowded is spared the measuring.
constexpr float MOST_UNEVENNESS = 4;
// Enough blocks for parts to fill an H100.
constexpr unsigned CROWDED_BLOCKS = 792;
constexpr unsigned JUDGED_POLL_NANOSECONDS = 200;

// A thread filters this many entries of a list at a time. With 32, clusters take 6% longer.
constexpr int FILTER_GROUP = 16;
// Filtering stops once a batch has this many, since the next step might not fit.
constexpr int ENOUGH_FILTERED = 320;

// These set a thread's registers. Eight blocks would shade 1024 x 1024 in one wave, but spill in
// the inner loop and gain nothing; a shading needs more, and snow takes 8% longer with six. Most
// GPUs outside the data centre have shared memory for only two or three.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || (__CUDA_ARCH__ >= 1000 && __CUDA_ARCH__ < 1200)
constexpr int FLAT_BLOCKS_PER_SM = 6, SHADED_BLOCKS_PER_SM = 5;
#else
constexpr int FLAT_BLOCKS_PER_SM = 3, SHADED_BLOCKS_PER_SM = 3;
#endif

// Circles staged in shared memory at a time. Tiles of large circles close within the first batch,
// so 256 there would cost them 2 us. The largest is what lets six blocks share an SM.
constexpr int FIRST_BATCH = 128;
constexpr int LARGEST_BATCH = 512;
// As many as an H100 has SMs, which each start with one of them.
constexpr unsigned TILES_STARTING_ALIKE = 132;
// A batch with this many is painted before more of the bin is read, since it may close the tile.
constexpr int ENOUGH_FOR_BATCH = 64;
// In pixels. A smaller circle's box has no corner that holds a whole cell. For larger ones,
// octagons save 10 to 20%.
constexpr float LEAST_OCTAGON_REACH = 4;

// Segments of a bin in a tile's table.
constexpr int TABLE_SEGMENTS = 1024;
constexpr int SEGMENTS_PER_THREAD = TABLE_SEGMENTS / SHADE_THREADS;

// Bins form a grid of at most 32 x 32, so a circle's columns and rows are each one word, and a
// warp's lanes can each own a row. Past 1024 pixels a side, several tiles share a bin.
constexpr int GRID = WARP;
constexpr int BINS = GRID * GRID;

// A frame of many circles is therefore binned in regions of this side. That halves the time for
// small circles at 8192 x 8192. Each region looks at every circle again, so with 2048 they gain no
// more, and large circles take a third longer.
constexpr unsigned REGION = 4096;

// Up to this many circles, every tile looks at all of them: that costs less than a second launch.
constexpr unsigned MOST_UNBINNED = 384;

// Up to this many, bins are bit masks. Making them is nearly free, but each tile reads two bits of
// every circle.
constexpr unsigned MOST_MASKED = 1 << 17;
constexpr int MASK_THREADS = 256; // 8 words a line, so a block writes whole 32-byte sectors

// Beyond that, each chunk of circles is counted, scanned and scattered into lists by one block.
// Its entries and cursors must fit in the 48 KB of shared memory that every GPU grants.
constexpr int CHUNK_THREADS = 256;
constexpr int CHUNK_BLOCKS_PER_SM = 4; // more would leave no registers for a thread's boxes
// Small chunks spread a modest slab over the whole GPU. Large ones give a tile longer lists to
// read, which saves a seventh at 3840 x 2160.
constexpr unsigned MOST_IN_SMALL_CHUNKS = 1 << 20;
constexpr int SMALL_CHUNK = 2048, LARGE_CHUNK = 4096;
// A thread loads this many discs before it needs them. With 8, it runs out of registers.
constexpr int DISCS_AHEAD = 4;
// A bin's ranges for this many chunks are read in one load. Twice as many slow the binning's
// writes.
constexpr int RANGES_TOGETHER = 4;
constexpr int ENTRIES_PER_CIRCLE = 4;
// Shared memory comes out of the first-level cache, which the discs' loads need.
constexpr int SMALL_CHUNK_STAGED = 3584, LARGE_CHUNK_STAGED = 5632; // entries
// Of a sample of one circle a thread. Two in three straddle bins from a radius of a fifth of a bin.
constexpr int LEAST_STRADDLING_FOR_MASKS = CHUNK_THREADS * 2 / 3;

// Where ink is summed, a team of four threads takes a small box, and a group shares a larger one.
// The largest are listed, for a second launch to share among many blocks.
constexpr unsigned INK_GROUP = 16;
constexpr unsigned MOST_PIXELS_FOR_TEAM = 32;
constexpr unsigned MOST_PIXELS_FOR_GROUP = 4096;
constexpr unsigned BLOCKS_FOR_EACH_LISTED = 16, LISTED_AT_ONCE = 64;
constexpr unsigned INK_THREADS = 256;
// A thread inks this much at a time. It is as tall as the box of a circle of 1.5 pixels.
constexpr CellSize INK_CELL = {1, 4};

// Between slabs, every open pixel goes to memory and back. At 4096 x 4096, half this size takes a
// fifth longer, and twice saves only 7%. Larger slabs also fetch more circles that prove hidden.
constexpr size_t MOST_IN_SLAB = size_t{1} << 22;

// Pinning memory is slow, so pixels come down through a buffer of at most this size.
constexpr size_t DOWNLOAD_BYTES = size_t{32} << 20;

// Only what a frame needs is allocated. This much draws 8192 x 8192 with any blend in one band.
constexpr size_t DEFAULT_MEMORY = size_t{4} << 30;
// Left free for the driver, which loads each kernel when it is first launched.
constexpr size_t KERNEL_HEADROOM = size_t{32} << 20;
