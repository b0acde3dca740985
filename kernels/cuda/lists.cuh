// Bins a chunk of small circles as lists: count, scan, and a scatter that keeps order, all in
// shared memory.
//
// Each warp of the block takes a run of the chunk, 32 circles a round, with cursors of its own.
// Bit masks rank the circles within a round, so there is nothing to sort.
#pragma once

#include "kernels/cuda/binning.cuh"

constexpr int WARPS = CHUNK_THREADS / WARP;
static_assert(LARGE_CHUNK * ENTRIES_PER_CIRCLE <= UINT16_MAX);
static_assert(BINS == 4 * CHUNK_THREADS, "the scan gives each thread four bins");

template <int ROUNDS>
struct ListMemory {
    static constexpr uint32_t STAGED =
        ROUNDS * CHUNK_THREADS == SMALL_CHUNK ? SMALL_CHUNK_STAGED : LARGE_CHUNK_STAGED;

    alignas(16) uint16_t cursors[WARPS][BINS]; // counts at first; bins are [column][row]
    alignas(16) uint32_t entries[STAGED];
    uint32_t warp_totals[WARPS];
};

// A thread has one circle from each round.
template <int ROUNDS>
__device__ inline int place_in_chunk(int round, int lane) {
    return (warp_index() * ROUNDS + round) * WARP + lane;
}

// Doubles the bins' size until the chunk's (bin, circle) pairs fit, and returns how often. This is
// what bounds memory: with one bin, a circle makes one pair.
template <int ROUNDS>
__device__ inline int coarsen_to_fit(BinBox (&boxes)[ROUNDS], ListMemory<ROUNDS> &lists) {
#pragma unroll 1
    for (int level = 0;; level++) {
        uint32_t pairs = 0;
#pragma unroll
        for (int round = 0; round < ROUNDS; round++)
            pairs += boxes[round].width() * boxes[round].height();
        if (block_scan(pairs, lists.warp_totals).total <=
            ROUNDS * CHUNK_THREADS * ENTRIES_PER_CIRCLE)
            return level;
#pragma unroll
        for (int round = 0; round < ROUNDS; round++)
            boxes[round] = boxes[round].coarser();
        __syncthreads();
    }
}

// Where none of a warp's circles touches more than 2 x 2 bins, each lane handles its own.
template <int ROUNDS>
__device__ inline bool all_are_small(const BinBox (&boxes)[ROUNDS]) {
    bool is_small = true;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        is_small &= boxes[round].width() <= 2 && boxes[round].height() <= 2;
    return __all_sync(ALL_LANES, is_small);
}

// Calls visit(right, down), each 0 or 1, for the bins of such a circle.
template <typename Visit>
__device__ inline void for_each_corner(BinBox box, Visit visit) {
#pragma unroll
    for (unsigned corner = 0; corner < 4; corner++)
        if (corner / 2 < box.width() && corner % 2 < box.height())
            visit(corner / 2, corner % 2);
}

__device__ inline void count_small_round(BinBox box, uint16_t *counts) {
    for_each_corner(box, [&](unsigned right, unsigned down) {
        // There are no 16-bit atomics, so a count is half of a word.
        const unsigned row = box.top() + down;
        uint32_t *words = reinterpret_cast<uint32_t *>(counts + box.left() * GRID + (row & ~1U));
        atomicAdd(words + right * (GRID / 2), 1U << row % 2 * 16);
    });
}

// A circle's slot in a bin is the cursor, plus the lower lanes that touch its column and its row.
__device__ inline void scatter_small_round(BinBox box, uint16_t *cursors, uint32_t *entries,
                                           int place) {
    const uint32_t by_column = warp_transpose(box.columns()), by_row = warp_transpose(box.rows());
    const uint32_t in_column[] = {__shfl_sync(ALL_LANES, by_column, box.left()),
                                  __shfl_sync(ALL_LANES, by_column, box.left() + 1)};
    const uint32_t in_row[] = {__shfl_sync(ALL_LANES, by_row, box.top()),
                               __shfl_sync(ALL_LANES, by_row, box.top() + 1)};
    uint16_t *corner = cursors + box.left() * GRID + box.top();
    const uint32_t lower = (1U << lane_index()) - 1, higher = ~1U << lane_index();
    int slots[2][2];
    for_each_corner(box, [&](unsigned right, unsigned down) {
        slots[right][down] =
            corner[right * GRID + down] + __popc(in_column[right] & in_row[down] & lower);
    });
    __syncwarp();
    for_each_corner(box, [&](unsigned right, unsigned down) {
        entries[slots[right][down]] =
            entry_for_bin(box.sides + place, right, down, box.width(), box.height());
        if ((in_column[right] & in_row[down] & higher) == 0)
            corner[right * GRID + down] = static_cast<uint16_t>(slots[right][down] + 1);
    });
    __syncwarp();
}

// Otherwise each lane takes one row of bins, and goes through the circles that touch it in order.
// That advances the cursors, and writes the entries unless they are null.
__device__ __noinline__ void walk_rows(BinBox box, uint16_t *cursors, uint32_t *entries,
                                       int first_place) {
    for (uint32_t lanes = warp_transpose(box.rows()); __any_sync(ALL_LANES, lanes);
         lanes &= lanes - 1) {
        const int lane = __ffs(static_cast<int>(lanes)) - 1;
        const BinBox other = {__shfl_sync(ALL_LANES, box.packed, lane),
                              __shfl_sync(ALL_LANES, box.sides, lane)};
        const unsigned end = lanes == 0 ? 0 : other.left() + other.width();
#pragma unroll 1
        for (unsigned column = other.left(); column < end; column++) {
            const uint16_t slot = cursors[column * GRID + lane_index()]++;
            if (entries)
                entries[slot] =
                    entry_for_bin(other.sides + first_place + lane, column - other.left(),
                                  lane_index() - other.top(), other.width(), other.height());
        }
    }
}

template <int ROUNDS, typename Step>
__device__ inline void for_each_round(Step step) {
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        step(round);
}

// Turns counts into cursors, ordered by bin and then by warp, and returns the number of entries.
// Four 16-bit counts share a 64-bit word; no sum carries, since a chunk has fewer than 2^16
// entries.
template <int ROUNDS>
__device__ inline uint32_t scan_counts(ListMemory<ROUNDS> &lists) {
    const auto four_bins = [&](int warp) -> uint64_t & {
        return reinterpret_cast<uint64_t *>(lists.cursors[warp])[threadIdx.x];
    };
    constexpr uint64_t EACH = 0x0001000100010001;
    uint64_t totals = 0;
    for (int warp = 0; warp < WARPS; warp++)
        totals += four_bins(warp);
    const uint64_t running = totals * EACH; // an inclusive scan of the four
    const BlockScan scan = block_scan(static_cast<uint32_t>(running >> 48), lists.warp_totals);

    uint64_t cursors = running - totals + scan.before * EACH;
    for (int warp = 0; warp < WARPS; warp++) {
        const uint64_t counts = four_bins(warp);
        four_bins(warp) = cursors;
        cursors += counts;
    }
    return scan.total;
}

// After the scatter, the last warp's cursors mark where each bin ends. Ranges are written for the
// finest grid, so the shader need not know this chunk's level.
template <int ROUNDS>
__device__ inline void write_ranges(const DeviceBins &bins, const ListMemory<ROUNDS> &lists,
                                    int level) {
    const uint16_t *ends = lists.cursors[WARPS - 1];
    for (int fine = static_cast<int>(threadIdx.x); fine < BINS; fine += CHUNK_THREADS) {
        const int bin = (fine / GRID >> level) * GRID + (fine % GRID >> level);
        bins.ranges[blockIdx.x * BINS + fine] =
            ListRange::between(bin > 0 ? ends[bin - 1] : 0, ends[bin]);
    }
}

template <int ROUNDS>
__device__ inline void copy_entries(uint32_t *to, const ListMemory<ROUNDS> &lists, uint32_t count) {
    constexpr unsigned PER_STORE = sizeof(uint4) / sizeof(uint32_t);
    for (unsigned i = threadIdx.x; i * PER_STORE < count; i += CHUNK_THREADS)
        reinterpret_cast<uint4 *>(to)[i] = reinterpret_cast<const uint4 *>(lists.entries)[i];
}

// The whole block calls this, for the chunk of its own number.
template <int ROUNDS>
__device__ inline void bin_as_lists(const DeviceBins &bins, BinBox (&boxes)[ROUNDS],
                                    ListMemory<ROUNDS> &lists) {
    for (int warp = 0; warp < WARPS; warp++)
        reinterpret_cast<uint64_t *>(lists.cursors[warp])[threadIdx.x] = 0;
    const int level = coarsen_to_fit(boxes, lists);

    uint16_t *cursors = lists.cursors[warp_index()];
    const bool are_small = all_are_small(boxes);
    if (are_small)
        for_each_round<ROUNDS>([&](int round) { count_small_round(boxes[round], cursors); });
    else
        for_each_round<ROUNDS>([&](int round) { walk_rows(boxes[round], cursors, nullptr, 0); });
    __syncthreads();

    // Entries that fit in shared memory leave it in whole lines, which is quicker than scattering.
    const uint32_t count = scan_counts(lists);
    const bool is_staged = count <= lists.STAGED;
    uint32_t *in_memory = bins.entries + blockIdx.x * (ROUNDS * CHUNK_THREADS * ENTRIES_PER_CIRCLE);
    uint32_t *entries = is_staged ? lists.entries : in_memory;
    __syncthreads();

    if (are_small)
        for_each_round<ROUNDS>([&](int round) {
            scatter_small_round(boxes[round], cursors, entries,
                                place_in_chunk<ROUNDS>(round, lane_index()));
        });
    else
        for_each_round<ROUNDS>([&](int round) {
            walk_rows(boxes[round], cursors, entries, place_in_chunk<ROUNDS>(round, 0));
        });
    __syncthreads();
    write_ranges(bins, lists, level);
    if (is_staged)
        copy_entries(in_memory, lists, count);
}
