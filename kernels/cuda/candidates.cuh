// How a tile reads its bin. A bin comes in segments: words of a mask, or its range in each chunk.
// The block scans the sizes of a stretch of segments; after that any thread can find the k-th
// circle of the stretch, so the work is shared evenly however the circles are spread.
#pragma once

#include "kernels/cuda/stages.cuh"
#include "kernels/cuda/warp.cuh"

constexpr int SEGMENTS_PER_THREAD = 4;
constexpr int STRETCH = SEGMENTS_PER_THREAD * SHADE_THREADS;

struct Candidates {
    alignas(16) uint32_t starts[STRETCH];   // how many circles come before each segment
    alignas(16) uint32_t contents[STRETCH]; // its word of the mask, or the place of its entries
    uint32_t warp_totals[SHADE_THREADS / WARP];
};

struct BinPlace {
    int column, row;
};

// Loads the stretch that begins at segment `first`, which may lie before segment 0, and returns
// how many circles it has.
__device__ inline uint32_t candidates_load(Candidates &candidates, const Bins &bins, BinPlace bin,
                                           int first) {
    const int mine = first + static_cast<int>(threadIdx.x) * SEGMENTS_PER_THREAD;
    uint32_t contents[SEGMENTS_PER_THREAD] = {}, sizes[SEGMENTS_PER_THREAD] = {};
    if (bins.binning == Binning::LISTS) {
#pragma unroll
        for (int i = 0; i < SEGMENTS_PER_THREAD; i++) {
            const int chunk = max(mine + i, 0);
            const ListRange range = bins.ranges[chunk * BINS + bin.column * GRID + bin.row];
            contents[i] = chunk * CHUNK_ENTRIES + range.first;
            sizes[i] = mine + i >= 0 ? range.count : 0;
        }
    } else if (mine >= 0) {
        const auto words = [&](int line) {
            return *reinterpret_cast<const uint4 *>(&bins.lines[line * bins.segment_count + mine]);
        };
        const uint4 column = words(bin.column), row = words(GRID + bin.row);
        contents[0] = column.x & row.x, contents[1] = column.y & row.y;
        contents[2] = column.z & row.z, contents[3] = column.w & row.w;
#pragma unroll
        for (int i = 0; i < SEGMENTS_PER_THREAD; i++)
            sizes[i] = __popc(contents[i]);
    }

    const uint32_t two = sizes[0] + sizes[1], three = two + sizes[2];
    const BlockScan scan = block_scan(three + sizes[3], candidates.warp_totals);
    reinterpret_cast<uint4 *>(candidates.starts)[threadIdx.x] = {
        scan.before, scan.before + sizes[0], scan.before + two, scan.before + three};
    reinterpret_cast<uint4 *>(candidates.contents)[threadIdx.x] = {contents[0], contents[1],
                                                                   contents[2], contents[3]};
    __syncthreads();
    return scan.total;
}

// The slab's index of the `k`-th circle in the stretch that begins at segment `first`.
__device__ inline uint32_t candidates_find(const Candidates &candidates, const Bins &bins,
                                           int first, uint32_t k) {
    const uint32_t *start = candidates.starts;
#pragma unroll
    for (int step = STRETCH / 2; step > 0; step /= 2)
        start += start[step] <= k ? step : 0;
    const int segment = static_cast<int>(start - candidates.starts);
    const uint32_t rank = k - *start, content = candidates.contents[segment];
    if (bins.binning == Binning::LISTS)
        return (first + segment) * CHUNK + bins.entries[content + rank];
    return (first + segment) * WARP + bit_of_rank(content, static_cast<int>(rank));
}
