// Fits a band of a picture into the memory allowed.
#pragma once

#include "kernels/cpu/tiles.h"
#include "kernels/cpu/tuning.h"

typedef enum {
    BUFFER_PIXELS,  // the band, in 8 bits
    BUFFER_SUMS,    // of tiles that wait for another slab
    BUFFER_TILES,   // a TileProgress for each
    BUFFER_GRID,    // the arrays of the TileGrid
    BUFFER_SCRATCH, // a BinScratch, and then its pairs, for each thread that bins
    BUFFER_TASKS,   // a BinResult for each
    BUFFER_CHUNKS,  // of the slab
    BUFFER_CIRCLES, // of the slab
    BUFFER_LISTS,   // the chunks' entries and starts
    BUFFER_COUNT
} BufferName;

typedef struct {
    uint32_t rows;
    // Less than the picture's where even one row of tiles would not fit. The band is then drawn
    // as several windows, side by side.
    uint32_t window_width;

    size_t slab_circles; // the most that one slab can keep
    size_t list_words;
    size_t chunk_pairs; // a chunk is complete once it has this many
    size_t chunk_words; // the most that one can take
    size_t scratch_count, scratch_bytes;
    size_t tasks; // the most that may bin one slab

    // Points use BUFFER_CIRCLES as pages, or as planes.
    size_t page_tasks, task_pages;
    size_t planes; // 0 where they would not pay

    size_t bytes[BUFFER_COUNT]; // together at most the memory allowed
} BandPlan;

// `memory` is at least BACKEND_LEAST_MEMORY.
BandPlan plan_band(const Frame *frame, uint32_t first_row, size_t memory, unsigned threads);

// A plan with no sums, for a picture whose circles take less memory than its sums would. It allows
// taller bands under a tight cap, and so fewer passes over the circles, but each band's circles
// must fit one slab. `rows` is the most that a band may have: 0 where the frame does not suit.
BandPlan plan_sparse_band(const Frame *frame, size_t memory, unsigned threads);

// How many points a slab should bring to each tile.
static inline size_t slab_points_per_tile(size_t tasks) {
    return MAX_OF(SLAB_POINTS_PER_TILE, tasks * TASK_POINTS_PER_TILE);
}

size_t plan_total_bytes(const BandPlan *plan);
