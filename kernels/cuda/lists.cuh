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

    // Counts at first. There are no 16-bit atomics, so two warps share each word.
    alignas(16) uint32_t cursors[WARPS / 2][BINS]; // bins are [column][row]
    alignas(16) uint32_t entries[STAGED];
    uint32_t warp_totals[WARPS];
};

// One warp's halves of ListMemory::cursors.
struct WarpCursors {
    uint32_t *words;
    uint32_t one; // 1, in its half

    // The dot product is the box's left * GRID + top.
    __device__ WarpCursors from_corner(BinBox box) const {
        return {words + __dp4a(box.packed, GRID + (1U << 8), 0U), one};
    }
    __device__ void count(unsigned column, unsigned row) const {
        atomicAdd(words + column * GRID + row, one);
    }
    // Only once all warps have counted.
    __device__ uint16_t &at(unsigned column, unsigned row) const {
        return reinterpret_cast<uint16_t *>(words + column * GRID + row)[one >> 16];
    }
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
    uint32_t carries = 0; // adding 0x7D to a width or height over 2 sets its top bit
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        carries |= boxes[round].packed + 0x7D7D0000;
    return __all_sync(ALL_LANES, (carries & 0x80800000) == 0);
}

// A corner of a box of at most 2 x 2 bins. The flags are known when compiling, so they can index
// registers.
struct BinCorner {
    BinBox box;
    bool is_last_column, is_last_row;

    // From the box's first bin.
    __device__ unsigned column() const {
        return is_last_column && box.is_two_wide();
    }
    __device__ unsigned row() const {
        return is_last_row && box.is_two_high();
    }
};

// Calls visit(BinCorner) once for each bin. Few circles touch four, so most warps make two calls.
template <typename Visit>
__device__ inline void for_each_corner(BinBox box, Visit visit) {
    const bool is_wide = box.is_two_wide(), is_high = box.is_two_high();
    if (box.packed != 0)
        visit(BinCorner{box, false, false});
    if (is_wide || is_high) {
        visit(BinCorner{box, true, true});
        if (is_wide && is_high) {
            visit(BinCorner{box, true, false});
            visit(BinCorner{box, false, true});
        }
    }
}

__device__ inline void count_small_round(BinBox box, WarpCursors cursors) {
    const WarpCursors own = cursors.from_corner(box);
    for_each_corner(box, [&](BinCorner corner) { own.count(corner.column(), corner.row()); });
}

// A circle's slot in a bin is the cursor, plus the lower lanes that touch its column and its row.
__device__ inline void scatter_small_round(BinBox box, WarpCursors cursors, uint32_t *entries,
                                           int place) {
    const uint32_t by_column = warp_transpose(box.columns()), by_row = warp_transpose(box.rows());
    const unsigned is_wide = box.is_two_wide(), is_high = box.is_two_high();
    const uint32_t in_column[] = {__shfl_sync(ALL_LANES, by_column, box.left()),
                                  __shfl_sync(ALL_LANES, by_column, box.left() + is_wide)};
    const uint32_t in_row[] = {__shfl_sync(ALL_LANES, by_row, box.top()),
                               __shfl_sync(ALL_LANES, by_row, box.top() + is_high)};
    const WarpCursors own = cursors.from_corner(box);
    const uint32_t lower = (1U << lane_index()) - 1, higher = ~1U << lane_index();
    unsigned starts[2][2];
    for_each_corner(box, [&](BinCorner corner) {
        starts[corner.is_last_column][corner.is_last_row] = own.at(corner.column(), corner.row());
    });
    __syncwarp();
    for_each_corner(box, [&](BinCorner corner) {
        const int i = corner.is_last_column, j = corner.is_last_row;
        const uint32_t lanes = in_column[i] & in_row[j];
        const unsigned slot = starts[i][j] + __popc(lanes & lower);
        entries[slot] = entry_for_bin(box.sides + place, corner.column(), corner.row(), 1 + is_wide,
                                      1 + is_high);
        if ((lanes & higher) == 0)
            own.at(corner.column(), corner.row()) = static_cast<uint16_t>(slot + 1);
    });
    __syncwarp();
}

// Otherwise each lane takes one row of bins, and goes through the circles that touch it in order.
// It writes their entries, or counts them where `entries` is null.
__device__ __noinline__ void walk_rows(BinBox box, WarpCursors cursors, uint32_t *entries,
                                       int first_place) {
    for (uint32_t lanes = warp_transpose(box.rows()); __any_sync(ALL_LANES, lanes);
         lanes &= lanes - 1) {
        const int lane = __ffs(static_cast<int>(lanes)) - 1;
        const BinBox other = {__shfl_sync(ALL_LANES, box.packed, lane),
                              __shfl_sync(ALL_LANES, box.sides, lane)};
        const unsigned end = lanes == 0 ? 0 : other.left() + other.width();
#pragma unroll 1
        for (unsigned column = other.left(); column < end; column++) {
            if (entries)
                entries[cursors.at(column, lane_index())++] =
                    entry_for_bin(other.sides + first_place + lane, column - other.left(),
                                  lane_index() - other.top(), other.width(), other.height());
            else
                cursors.count(column, lane_index());
        }
    }
}

template <int ROUNDS, typename Step>
__device__ inline void for_each_round(Step step) {
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        step(round);
}

// The four bins that a thread scans, for one pair of warps.
template <int ROUNDS>
__device__ inline uint4 &scanned_bins(ListMemory<ROUNDS> &lists, int pair) {
    return reinterpret_cast<uint4 *>(lists.cursors[pair])[threadIdx.x];
}

// Turns counts into cursors, ordered by bin and then by warp, and returns the number of entries.
// No sum carries from one half of a word to the other, since a chunk has fewer than 2^16 entries.
template <int ROUNDS>
__device__ inline uint32_t scan_counts(ListMemory<ROUNDS> &lists) {
    alignas(16) uint32_t words[WARPS / 2][4];
    uint32_t sums = 0;
#pragma unroll
    for (int pair = 0; pair < WARPS / 2; pair++) {
        reinterpret_cast<uint4 &>(words[pair]) = scanned_bins(lists, pair);
        sums += words[pair][0] + words[pair][1] + words[pair][2] + words[pair][3];
    }
    const BlockScan scan = block_scan((sums >> 16) + (sums & 0xFFFF), lists.warp_totals);

    uint32_t cursor = scan.before;
#pragma unroll
    for (int bin = 0; bin < 4; bin++)
#pragma unroll
        for (auto &of_pair : words) {
            const uint32_t counts = of_pair[bin];
            of_pair[bin] = cursor + ((cursor + counts) << 16);
            cursor = (of_pair[bin] + counts) >> 16;
        }
#pragma unroll
    for (int pair = 0; pair < WARPS / 2; pair++)
        scanned_bins(lists, pair) = reinterpret_cast<uint4 &>(words[pair]);
    return scan.total;
}

// After the scatter, the last warp's cursors mark where each bin ends. Ranges are written for the
// finest grid, so the shader need not know this chunk's level.
template <int ROUNDS>
__device__ inline void write_ranges(const DeviceBins &bins, const ListMemory<ROUNDS> &lists,
                                    int level) {
    const uint32_t *ends = lists.cursors[WARPS / 2 - 1];
    for (int fine = static_cast<int>(threadIdx.x); fine < BINS; fine += CHUNK_THREADS) {
        const int bin = (fine / GRID >> level) * GRID + (fine % GRID >> level);
        *bins.range(blockIdx.x, fine) =
            ListRange::between(bin > 0 ? ends[bin - 1] >> 16 : 0, ends[bin] >> 16);
    }
}

template <int ROUNDS>
__device__ inline void copy_entries(uint32_t *to, const ListMemory<ROUNDS> &lists, uint32_t count) {
    constexpr unsigned PER_STORE = sizeof(uint4) / sizeof(uint32_t);
    for (unsigned i = threadIdx.x; i * PER_STORE < count; i += CHUNK_THREADS)
        reinterpret_cast<uint4 *>(to)[i] = reinterpret_cast<const uint4 *>(lists.entries)[i];
}

// The block must pass a barrier before it counts.
template <int ROUNDS>
__device__ inline void clear_counts(ListMemory<ROUNDS> &lists) {
    for (int pair = 0; pair < WARPS / 2; pair++)
        scanned_bins(lists, pair) = {};
}

template <int ROUNDS>
__device__ inline WarpCursors warp_cursors(ListMemory<ROUNDS> &lists) {
    // The shuffle stops the compiler from working the value out again at every use.
    return {lists.cursors[warp_index() / 2],
            __shfl_sync(ALL_LANES, 1U << warp_index() % 2 * 16, 0)};
}

// For a chunk that has a circle too large for count_small_round(). Returns how often the bins'
// size was doubled.
template <int ROUNDS>
__device__ inline int count_again(BinBox (&boxes)[ROUNDS], bool are_small, WarpCursors cursors,
                                  ListMemory<ROUNDS> &lists) {
    clear_counts(lists);
    const int level = coarsen_to_fit(boxes, lists);
    if (are_small)
        for_each_round<ROUNDS>([&](int round) { count_small_round(boxes[round], cursors); });
    else
        for_each_round<ROUNDS>([&](int round) { walk_rows(boxes[round], cursors, nullptr, 0); });
    __syncthreads();
    return level;
}

// The whole block calls this, for the chunk of its own number, once it has counted every box as if
// it were small.
template <int ROUNDS>
__device__ inline void bin_as_lists(const DeviceBins &bins, BinBox (&boxes)[ROUNDS],
                                    WarpCursors cursors, ListMemory<ROUNDS> &lists) {
    const bool are_small = all_are_small(boxes);
    const int level =
        __syncthreads_and(are_small) ? 0 : count_again(boxes, are_small, cursors, lists);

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
