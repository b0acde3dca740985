// The GPU renderer's sizes, and why each has its value. Times are from an H100 at 1024 x 1024.
#pragma once

#include <stddef.h>

constexpr int WARP = 32;

// A block shades a 32 x 32 tile, and each thread a cell of it.
constexpr int TILE_SHIFT = 5;
constexpr int TILE = 1 << TILE_SHIFT;
constexpr int CELL_WIDTH = 4;
constexpr int CELL_HEIGHT = 2;
constexpr int CELL_COLUMNS = TILE / CELL_WIDTH;
constexpr int CELL_ROWS = TILE / CELL_HEIGHT;
constexpr int SHADE_THREADS = CELL_COLUMNS * CELL_ROWS;
constexpr int FLAT_BLOCKS_PER_SM = 6;
constexpr int SNOW_BLOCKS_PER_SM = 5;

// Circles staged in shared memory at a time.
constexpr int FIRST_BATCH = 128;
constexpr int LARGEST_BATCH = 512;
constexpr int ENOUGH_FOR_BATCH = 64;
constexpr float LEAST_OCTAGON_REACH = 4;

// Segments of a bin that a tile looks through at a time.
constexpr int STRETCH = 1024;

// Bins form a grid of at most 32 x 32, so a circle's columns and rows are each one word, and a
// warp's lanes can each own a row. Past 1024 pixels a side, several tiles share a bin.
constexpr int GRID = WARP;
constexpr int BINS = GRID * GRID;

// Up to this many circles, every tile looks at all of them: that costs less than a second launch.
constexpr unsigned MOST_UNBINNED = 384;

// Up to this many, bins are bit masks. Making them is nearly free, but each tile reads two bits of
// every circle.
constexpr unsigned MOST_MASKED = 1 << 17;
constexpr int MASK_THREADS = 256; // 8 words a line, so a block writes whole 32-byte sectors

// Beyond that, each chunk of circles is counted, scanned and scattered into lists by one block.
// Its entries and cursors must fit in the 48 KB of shared memory that every GPU grants.
constexpr int CHUNK_THREADS = 256;
constexpr int CHUNK_BLOCKS_PER_SM = 4;
constexpr int LEAST_STRADDLING_FOR_MASKS = CHUNK_THREADS * 2 / 3;
constexpr int CHUNK = 2048;
constexpr int CHUNK_ENTRIES = CHUNK * 7 / 2;

// Each slab after the first costs a round trip of every open pixel through memory, and an upload
// that may turn out to be hidden. At this size the first is 1% of the second.
constexpr size_t MOST_IN_SLAB = size_t{1} << 21;

// Pinning memory is slow, so circles go up, and pixels come down, through small buffers.
constexpr size_t UPLOAD_PIECE = size_t{1} << 17; // circles
constexpr int UPLOAD_RING = 3;
constexpr size_t DOWNLOAD_BYTES = size_t{32} << 20;

// Only what a frame needs is allocated. This much draws 8192 x 8192 with any blend in one band.
constexpr size_t DEFAULT_MEMORY = size_t{4} << 30;
constexpr size_t KERNEL_HEADROOM = size_t{32} << 20;
