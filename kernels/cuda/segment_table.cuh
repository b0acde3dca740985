// Finds the k-th item of a bin. A bin comes in segments: words of a mask, or its range in each
// chunk. The block scans the sizes of many segments into a table, which any thread can then search,
// so the work is shared evenly however the circles are spread.
#pragma once

#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/stages.cuh"

static_assert(SEGMENTS_PER_THREAD % 4 == 0 && MASK_THREADS / WARP % SEGMENTS_PER_THREAD == 0,
              "a thread's words of a mask are whole 16-byte loads, all inside it or all outside");

constexpr unsigned ENTRIES_PER_LOAD = sizeof(uint4) / sizeof(uint32_t);

struct SegmentTable {
    alignas(16) uint32_t starts[TABLE_SEGMENTS];   // how many items come before each segment
    alignas(16) uint32_t contents[TABLE_SEGMENTS]; // its word of the mask, or its ListRange
    uint32_t warp_totals[SHADE_THREADS / WARP];
    uint32_t total;
};

// The bin that a block reads.
struct TileBin {
    int column, row;
    BinFormat format; // never BY_SAMPLE
    bool is_filtered; // a list that the block needs only part of; its items are groups of entries
};

struct ThreadSegments {
    alignas(16) uint32_t contents[SEGMENTS_PER_THREAD];
    alignas(16) uint32_t sizes[SEGMENTS_PER_THREAD];
};

__device__ inline void copy_segments(uint32_t *to, const uint32_t *from) {
#pragma unroll
    for (int i = 0; i < SEGMENTS_PER_THREAD / 4; i++)
        reinterpret_cast<uint4 *>(to)[i] = reinterpret_cast<const uint4 *>(from)[i];
}

__device__ inline void load_list_segments(const DeviceBins &bins, TileBin bin, int first,
                                          ThreadSegments &segments) {
    static_assert(RANGES_TOGETHER * sizeof(ListRange) == sizeof(uint4));
#pragma unroll
    for (int i = 0; i < SEGMENTS_PER_THREAD; i += RANGES_TOGETHER)
        if (first + i >= 0)
            reinterpret_cast<uint4 &>(segments.contents[i]) = *reinterpret_cast<const uint4 *>(
                bins.range(first + i, bin.column * GRID + bin.row));
#pragma unroll
    for (int i = 0; i < SEGMENTS_PER_THREAD; i++) {
        const ListRange range = {first + i < bins.chunk_count ? segments.contents[i] : 0};
        const unsigned skipped = range.count() > 0 ? range.first() % ENTRIES_PER_LOAD : 0;
        segments.sizes[i] =
            bin.is_filtered ? DIVIDE_UP(skipped + range.count(), FILTER_GROUP) : range.count();
    }
}

__device__ inline void load_mask_segments(const DeviceBins &bins, TileBin bin, int first,
                                          ThreadSegments &segments) {
    alignas(16) uint32_t row[SEGMENTS_PER_THREAD];
    copy_segments(segments.contents, &bins.lines[bin.column * bins.word_count + first]);
    copy_segments(row, &bins.lines[(GRID + bin.row) * bins.word_count + first]);
#pragma unroll
    for (int i = 0; i < SEGMENTS_PER_THREAD; i++) {
        segments.contents[i] &= row[i];
        segments.sizes[i] = __popc(segments.contents[i]);
    }
}

// Loads the table that begins at segment `first`, which may lie before segment 0, and
// returns how many items it has.
__device__ inline uint32_t segment_table_load(SegmentTable &table, const DeviceBins &bins,
                                              TileBin bin, int first) {
    const int mine = static_cast<int>(threadIdx.x) * SEGMENTS_PER_THREAD;
    ThreadSegments segments = {};
    if (bin.format == BinFormat::LISTS)
        load_list_segments(bins, bin, first + mine, segments);
    else if (first + mine >= 0)
        load_mask_segments(bins, bin, first + mine, segments);
    uint32_t size = 0;
#pragma unroll
    for (const uint32_t segment_size : segments.sizes)
        size += segment_size;
    const BlockScan scan = block_scan(size, table.warp_totals);

    alignas(16) uint32_t starts[SEGMENTS_PER_THREAD] = {scan.before};
#pragma unroll
    for (int i = 1; i < SEGMENTS_PER_THREAD; i++)
        starts[i] = starts[i - 1] + segments.sizes[i - 1];
    copy_segments(&table.starts[mine], starts);
    copy_segments(&table.contents[mine], segments.contents);
    if (threadIdx.x == 0)
        table.total = scan.total;
    __syncthreads();
    return scan.total;
}

// An item of the table: the `rank`-th of its segment.
struct TableItem {
    unsigned segment, rank;
    uint32_t contents; // of the segment
};

// Several searches at once hide each other's latency.
template <int COUNT>
__device__ inline void segment_table_find(const SegmentTable &table,
                                          const uint32_t (&places)[COUNT],
                                          TableItem (&items)[COUNT]) {
    // Counting in bytes saves a multiplication at each step.
    const char *starts = reinterpret_cast<const char *>(table.starts);
    unsigned offsets[COUNT] = {};
#pragma unroll
    for (unsigned step = sizeof table.starts / 2; step >= sizeof(uint32_t); step /= 2)
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (*reinterpret_cast<const uint32_t *>(starts + offsets[i] + step) <= places[i])
                offsets[i] += step;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        const unsigned segment = offsets[i] / sizeof(uint32_t);
        items[i] = {segment, places[i] - table.starts[segment], table.contents[segment]};
    }
}
