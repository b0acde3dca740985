// Reads a bin from the front, and fetches its circles into batches.
#pragma once

#include "kernels/cuda/batch.cuh"
#include "kernels/cuda/list_entry.cuh"
#include "kernels/cuda/segment_table.cuh"

using TileBytes = uint4[TILE * TILE * 4 / sizeof(uint4)];

struct ShadeMemory {
    SegmentTable table;
    union {
        CircleBatch batch;
        TileBytes bytes; // finished pixels on their way out
    };
    int filled; // slots of the batch, while it is filtered into
    int part;   // the one that the block has taken
    uint32_t open_lines[SHADE_THREADS / WARP];
};

static_assert(MOST_IN_SLAB / LARGE_CHUNK <= TABLE_SEGMENTS &&
                  MOST_IN_SMALL_CHUNKS / SMALL_CHUNK <= TABLE_SEGMENTS,
              "one table holds a whole list");

// How far a block has read its bin.
struct BinCursor {
    int first_segment;           // of the table in shared memory
    int left;                    // its items that are yet to be read
    int threads = SHADE_THREADS; // how many filter in the next step
};

__device__ inline BinCursor bin_front(const SlabJob &job, TileBin bin) {
    if (bin.format == BinFormat::NONE)
        return {0, static_cast<int>(job.circles.count)};
    return {bin.format == BinFormat::LISTS ? job.bins.range_count() : job.bins.word_count, 0};
}

__device__ inline const uint32_t *chunk_entries(const DeviceBins &bins, unsigned chunk) {
    return bins.entries + chunk * bins.chunk_size * ENTRIES_PER_CIRCLE;
}

// Starts to fetch the circles of a thread's entries, each from its chunk, into a batch of `count`.
__device__ inline void fetch_entries(const SlabJob &job, CircleBatch &batch, int count,
                                     const uint32_t (&chunks)[BATCH_ROUNDS],
                                     const uint32_t (&entries)[BATCH_ROUNDS]) {
    hold_loads_in_place();
#pragma unroll
    for (int round = 0; round < BATCH_ROUNDS; round++)
        if (is_filled(own_slot(round), count))
            batch_fetch(batch, own_slot(round), job.circles,
                        chunks[round] * job.bins.chunk_size + entry_number(entries[round]));
}

// Replaces each place in a table of masks by that circle's index in the slab.
template <int COUNT>
__device__ inline void find_circles(const SegmentTable &table, int first_segment,
                                    uint32_t (&places)[COUNT]) {
    TableItem items[COUNT];
    segment_table_find(table, places, items);
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        places[i] = (first_segment + items[i].segment) * WARP +
                    bit_of_rank(items[i].contents, items[i].rank);
}

// Fetches the next `count` circles of the table into the slots below `end_slot`.
template <int ROUNDS>
__device__ inline void fetch_circles(const SlabJob &job, const SegmentTable &table, TileBin bin,
                                     BinCursor cursor, CircleBatch &batch, int end_slot,
                                     int count) {
    const int skipped = (end_slot - 1 - threadIdx.x) % SHADE_THREADS; // down to this thread's slot
    if (skipped >= count)
        return;
    uint32_t circles[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        circles[round] = max(cursor.left - 1 - skipped - round * SHADE_THREADS, 0);
    if (bin.format != BinFormat::NONE)
        find_circles(table, cursor.first_segment, circles);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        if (const int depth = skipped + round * SHADE_THREADS; depth < count)
            batch_fetch(batch, end_slot - 1 - depth, job.circles, circles[round]);
}

__device__ inline void bin_load_table(const SlabJob &job, SegmentTable &table, TileBin bin,
                                      BinCursor &cursor) {
    cursor.first_segment -= TABLE_SEGMENTS;
    cursor.left = segment_table_load(table, job.bins, bin, cursor.first_segment);
}

// Loads the next table if this one is used up. Returns false at the end of the bin.
__device__ inline bool bin_advance(const SlabJob &job, SegmentTable &table, TileBin bin,
                                   BinCursor &cursor) {
    if (cursor.left > 0)
        return true;
    if (cursor.first_segment <= 0)
        return false;
    bin_load_table(job, table, bin, cursor);
    return true;
}

// Fetches up to `size` circles of a bin that is not a list, and returns how many.
__device__ inline int fill_batch(const SlabJob &job, SegmentTable &table, TileBin bin,
                                 BinCursor &cursor, CircleBatch &batch, int size) {
    int filled = 0;
    while (filled < ENOUGH_FOR_BATCH && bin_advance(job, table, bin, cursor)) {
        const int count = min(cursor.left, size - filled), end_slot = LARGEST_BATCH - filled;
        if (count <= SHADE_THREADS)
            fetch_circles<1>(job, table, bin, cursor, batch, end_slot, count);
        else
            fetch_circles<BATCH_ROUNDS>(job, table, bin, cursor, batch, end_slot, count);
        cursor.left -= count;
        filled += count;
    }
    return filled;
}

// The entries of a group that passed the filter.
struct PassedEntries {
    uint32_t bits;  // the highest is the front
    uint32_t first; // the group's chunk << 16, plus its first entry there
};

// A whole warp calls this, and a negative place passes nothing. A list's first group starts a
// little before it, so that all are read in aligned loads.
__device__ inline PassedEntries filter_group(const DeviceBins &bins, const SegmentTable &table,
                                             int first_segment, EntryFilter filter, int place) {
    const uint32_t places[] = {static_cast<uint32_t>(max(place, 0))};
    TableItem items[1];
    segment_table_find(table, places, items);
    const unsigned chunk = first_segment + items[0].segment;
    const ListRange range = {items[0].contents};
    const int start =
        range.first() / ENTRIES_PER_LOAD * ENTRIES_PER_LOAD + items[0].rank * FILTER_GROUP;
    const int first = static_cast<int>(range.first()) - start;
    const int end = place < 0 ? 0 : min(first + static_cast<int>(range.count()), FILTER_GROUP);

    const uint32_t *entries = chunk_entries(bins, chunk) + start;
    uint4 loaded[FILTER_GROUP / ENTRIES_PER_LOAD];
#pragma unroll
    for (int i = 0; i < FILTER_GROUP; i += ENTRIES_PER_LOAD)
        loaded[i / ENTRIES_PER_LOAD] =
            i < end ? *reinterpret_cast<const uint4 *>(entries + i) : uint4{};
    hold_loads_in_place();
    uint32_t passed = 0;
#pragma unroll
    for (int i = 0; i < FILTER_GROUP; i += ENTRIES_PER_LOAD) {
        const uint4 four = loaded[i / ENTRIES_PER_LOAD];
        passed |= (filter.passes(four.x) ? 1U << i : 0) | (filter.passes(four.y) ? 2U << i : 0) |
                  (filter.passes(four.z) ? 4U << i : 0) | (filter.passes(four.w) ? 8U << i : 0);
    }
    return {passed & bit_run(0, end) & ~bit_run(0, max(first, 0)), (chunk << 16) + start};
}

// Until its circle is fetched, a slot holds the place of its entry.
__device__ inline uint32_t &slot_entry(CircleBatch &batch, int slot) {
    return reinterpret_cast<uint32_t &>(batch.colors[slot]);
}

// Filters the next entries of the bin into the slots after the `filled` ones, and returns how many
// are filled then. Threads whose entries do not fit leave them for the next batch.
__device__ inline int filter_step(const DeviceBins &bins, ShadeMemory &shared, EntryFilter filter,
                                  BinCursor &cursor, int filled) {
    const int thread = static_cast<int>(threadIdx.x), place = cursor.left - 1 - thread;
    PassedEntries passed = {};
    if (thread < min(cursor.threads, ROUND_UP(cursor.left, WARP)))
        passed = filter_group(bins, shared.table, cursor.first_segment, filter, place);
    const int count = __popc(passed.bits);
    const int before =
        filled + static_cast<int>(block_scan(count, shared.table.warp_totals).before);
    const bool fits = before + count <= LARGEST_BATCH;
    for (int slot = LARGEST_BATCH - 1 - before; fits && passed.bits != 0; slot--)
        slot_entry(shared.batch, slot) = passed.first + take_highest_bit(passed.bits);
    if (fits ? thread == SHADE_THREADS - 1 : before <= LARGEST_BATCH)
        shared.filled = fits ? before + count : before;

    const int fitting = __syncthreads_count(fits);
    cursor.left = max(cursor.left - min(fitting, cursor.threads), 0);
    // Where a step alone fills the batch, more threads would only filter the same entries twice.
    if (filled == 0)
        cursor.threads = min(ROUND_UP(fitting + WARP / 4, WARP), SHADE_THREADS);
    return shared.filled;
}

// Like fill_batch(), but fetches only the circles of a list that may touch `box`.
__device__ inline int fill_batch_filtered(const SlabJob &job, ShadeMemory &shared, TileBin bin,
                                          BinCursor &cursor, PixelBox box) {
    const EntryFilter filter = EntryFilter::touching(box_sixteenths(job, box));
    int filled = 0;
    while (filled < ENOUGH_FILTERED && bin_advance(job, shared.table, bin, cursor))
        filled = filter_step(job.bins, shared, filter, cursor, filled);

    uint32_t chunks[BATCH_ROUNDS], entries[BATCH_ROUNDS];
#pragma unroll
    for (int round = 0; round < BATCH_ROUNDS; round++) {
        const uint32_t place =
            is_filled(own_slot(round), filled) ? slot_entry(shared.batch, own_slot(round)) : 0;
        chunks[round] = place >> 16;
        entries[round] = chunk_entries(job.bins, chunks[round])[place & 0xFFFF];
    }
    fetch_entries(job, shared.batch, filled, chunks, entries);
    return filled;
}
