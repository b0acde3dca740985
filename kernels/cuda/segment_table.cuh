// How a tile reads its bin. A bin comes in segments: words of a mask, or its range in each chunk.
// The block scans the sizes of many segments into a table; after that any thread can find the k-th
// circle of the table, so the work is shared evenly however the circles are spread.
#pragma once

#include "kernels/cuda/bits.cuh"
#include "kernels/cuda/stages.cuh"

constexpr int SEGMENTS_PER_THREAD = TABLE_SEGMENTS / SHADE_THREADS;
static_assert(SEGMENTS_PER_THREAD % 4 == 0 && MASK_THREADS / WARP % SEGMENTS_PER_THREAD == 0,
              "a thread's words of a mask are whole 16-byte loads, all inside it or all outside");

struct SegmentTable {
    alignas(16) uint32_t starts[TABLE_SEGMENTS]; // how many circles come before each segment
    alignas(
        16) uint32_t contents[TABLE_SEGMENTS]; // its word of the mask, or the place of its entries
    uint32_t warp_totals[SHADE_THREADS / WARP];
};

// A tile's bin.
struct TileBin {
    int column, row;
    BinFormat format; // never BY_SAMPLE
};

__device__ inline int bin_segment_count(const DeviceBins &bins, TileBin bin) {
    return bin.format == BinFormat::LISTS ? bins.chunk_count : bins.word_count;
}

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
    const ListRange *ranges = &bins.ranges[bin.column * GRID + bin.row];
#pragma unroll
    for (int i = 0; i < SEGMENTS_PER_THREAD; i++) {
        const ListRange range = first + i >= 0 ? ranges[(first + i) * BINS] : ListRange{};
        segments.contents[i] = (first + i) * CHUNK_ENTRIES + range.first;
        segments.sizes[i] = range.count;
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

// Loads the table that begins at segment `first`, which may lie before segment 0, and returns
// how many circles it has.
__device__ inline uint32_t segment_table_load(SegmentTable &table, const DeviceBins &bins,
                                              TileBin bin, int first) {
    const int mine = static_cast<int>(threadIdx.x) * SEGMENTS_PER_THREAD;
    ThreadSegments segments = {};
    if (first + mine + SEGMENTS_PER_THREAD > 0) {
        if (bin.format == BinFormat::LISTS)
            load_list_segments(bins, bin, first + mine, segments);
        else
            load_mask_segments(bins, bin, first + mine, segments);
    }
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
    __syncthreads();
    return scan.total;
}

// Replaces each place in the table that begins at segment `first` by that circle's index in the
// slab. Several searches at once hide each other's latency.
template <int COUNT>
__device__ inline void segment_table_find(const SegmentTable &table, const DeviceBins &bins,
                                          TileBin bin, int first, uint32_t (&places)[COUNT]) {
    // Counting in bytes saves a multiplication at each step.
    const char *starts = reinterpret_cast<const char *>(table.starts);
    unsigned offsets[COUNT] = {};
#pragma unroll
    for (unsigned step = sizeof table.starts / 2; step >= sizeof(uint32_t); step /= 2)
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (*reinterpret_cast<const uint32_t *>(starts + offsets[i] + step) <= places[i])
                offsets[i] += step;

    const auto replace = [&](int segment_size, auto place_in_segment) {
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const int segment = static_cast<int>(offsets[i] / sizeof(uint32_t));
            const uint32_t rank = places[i] - table.starts[segment];
            places[i] =
                (first + segment) * segment_size + place_in_segment(table.contents[segment], rank);
        }
    };
    if (bin.format == BinFormat::LISTS)
        replace(CHUNK, [&](uint32_t start, uint32_t rank) { return bins.entries[start + rank]; });
    else
        replace(WARP, [](uint32_t word, uint32_t rank) { return bit_of_rank(word, rank); });
}
