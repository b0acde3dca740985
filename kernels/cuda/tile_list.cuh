// Reads a list that one tile has to itself, as in pictures of up to 1024 pixels a side.
//
// A sixteenth of such a bin is two pixels, so an entry's box tells exactly which cells the circle's
// box touches. The masks are therefore made from the entries, while the circles are on their way.
#pragma once

#include "kernels/cuda/bin_reader.cuh"

constexpr unsigned SIXTEENTH = TILE >> SIXTEENTHS_SHIFT; // in pixels
static_assert(ListCells::WIDTH % SIXTEENTH == 0 && ListCells::HEIGHT % SIXTEENTH == 0);

__device__ inline bool bins_are_tiles(const DeviceBins &bins) {
    return bins.column_shift == TILE_SHIFT && bins.row_shift == TILE_SHIFT;
}

// The lines of cells, each SIZE pixels thick, from one sixteenth to another.
template <int SIZE>
__device__ inline uint32_t lines_between(unsigned first, unsigned last) {
    constexpr unsigned PER_LINE = SIZE / SIXTEENTH;
    return (2U << last / PER_LINE) - (1U << first / PER_LINE);
}

// Starts to fetch the next `count` circles, and gives this thread's entries. Those of spare slots
// repeat the last, so that their loads need no branch.
__device__ inline void fetch_own_list(const SlabJob &job, ShadeMemory &shared, BinCursor cursor,
                                      int count, uint32_t (&entries)[BATCH_ROUNDS]) {
    uint32_t places[BATCH_ROUNDS], chunks[BATCH_ROUNDS];
#pragma unroll
    for (int round = 0; round < BATCH_ROUNDS; round++)
        places[round] = cursor.left - min(LARGEST_BATCH - own_slot(round), count);
    TableItem items[BATCH_ROUNDS];
    segment_table_find(shared.table, places, items);
#pragma unroll
    for (int round = 0; round < BATCH_ROUNDS; round++) {
        const TableItem item = items[round];
        chunks[round] = cursor.first_segment + item.segment;
        entries[round] =
            chunk_entries(job.bins, chunks[round])[ListRange{item.contents}.first() + item.rank];
    }
    fetch_entries(job, shared.batch, count, chunks, entries);
}

// Fetches and stages the next `count` circles, at least one. Returns whether one is a giant.
__device__ inline bool stage_own_list(const SlabJob &job, ShadeMemory &shared, BinCursor &cursor,
                                      int count, PixelBox tile, DrawMode mode) {
    uint32_t entries[BATCH_ROUNDS];
    fetch_own_list(job, shared, cursor, count, entries);
    cursor.left -= count;

    bool is_any_whole = false;
#pragma unroll
    for (int round = 0; round < BATCH_ROUNDS; round++) {
        const int slot = own_slot(round);
        const Sixteenths box = entry_box(entries[round]);
        store_straight_lines<ListCells>(shared.batch, slot, is_filled(slot, count),
                                        lines_between<ListCells::WIDTH>(box.left, box.last_column),
                                        lines_between<ListCells::HEIGHT>(box.top, box.last_row));
        if (!is_filled(slot, count))
            shared.batch.discs[slot] = {}; // so that all slots can be prepared alike
        is_any_whole |= entry_fills_bin(entries[round]);
    }
    batch_await_fetches();

    bool has_giant = false;
    // In a coarsened chunk every entry fills the bin, and only the disc shows where the circle is.
    if (__any_sync(ALL_LANES, is_any_whole)) {
        has_giant = stage_own_slots<ListCells>(shared.batch, count, job.target.canvas, tile, mode);
    } else {
#pragma unroll
        for (int round = 0; round < BATCH_ROUNDS; round++)
            has_giant |=
                prepare_slot(shared.batch, own_slot(round), true, mode).radius > mode.giant_radius;
    }
    return __syncthreads_or(has_giant);
}
