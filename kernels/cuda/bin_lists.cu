// Bins a large slab as lists: count, scan, and a scatter that keeps order, all in shared memory.
//
// A block takes one chunk, and each of its warps a run of that chunk, 32 circles a round, with
// cursors of its own. Bit masks rank the circles within a round, so there is nothing to sort.
#include "kernels/cuda/binning.cuh"

namespace {

constexpr int WARPS = LIST_THREADS / WARP;
constexpr int ROUNDS = CHUNK / LIST_THREADS; // circles a thread
static_assert(CHUNK <= CHUNK_ENTRIES && CHUNK_ENTRIES <= UINT16_MAX);
static_assert(BINS == 4 * LIST_THREADS, "the scan gives each thread four bins");

struct Shared {
    alignas(16) uint16_t cursors[WARPS][BINS]; // counts at first; bins are [column][row]
    alignas(16) uint16_t entries[CHUNK_ENTRIES];
    uint32_t warp_totals[WARPS];
};

// A thread's circles, one from each round.
using Boxes = BinBox[ROUNDS];

__device__ int place_in_chunk(int round, int lane) {
    return (warp_index() * ROUNDS + round) * WARP + lane;
}

// Returns how many (bin, circle) pairs they make.
__device__ uint32_t load_boxes(const SlabJob &job, OpenBins open, Boxes &boxes) {
    constexpr int IN_FLIGHT = 4;
    uint32_t pairs = 0;
#pragma unroll 1
    for (int first = 0; first < ROUNDS; first += IN_FLIGHT) {
        const uint32_t index = blockIdx.x * CHUNK + place_in_chunk(first, lane_index());
        Disc discs[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            discs[i] = load_disc_clamped(job.circles, index + i * WARP);
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            const BinBox box = bin_box(job, index + i * WARP, discs[i], open);
            boxes[first + i] = box;
            pairs += box.width() * box.height();
        }
    }
    return pairs;
}

// Doubles the bins' size until the chunk's pairs fit, and returns how often. This is what bounds
// memory: with one bin, a circle makes one pair.
__device__ int coarsen_to_fit(Boxes &boxes, uint32_t pairs, Shared &shared) {
    int level = 0;
    for (; block_scan(pairs, shared.warp_totals).total > CHUNK_ENTRIES; level++) {
        pairs = 0;
#pragma unroll 1
        for (BinBox &box : boxes) {
            box = box.coarser();
            pairs += box.width() * box.height();
        }
        __syncthreads();
    }
    return level;
}

// Where no circle of a round touches more than 2 x 2 bins, each lane handles its own circle's.
__device__ bool round_is_small(BinBox box) {
    return __all_sync(ALL_LANES, box.width() <= 2 && box.height() <= 2);
}

// Calls visit(right, down), each 0 or 1, for the bins of such a circle.
template <typename Visit>
__device__ void for_each_corner(BinBox box, Visit visit) {
#pragma unroll
    for (unsigned corner = 0; corner < 4; corner++)
        if (corner / 2 < box.width() && corner % 2 < box.height())
            visit(corner / 2, corner % 2);
}

// Otherwise each lane takes one row of bins, and goes through the circles that touch it in order.
// Calls visit(bin, lane) for each pair.
template <typename Visit>
__device__ void walk_rows(BinBox box, Visit visit) {
    for (uint32_t lanes = warp_transpose(box.rows()); __any_sync(ALL_LANES, lanes);
         lanes &= lanes - 1) {
        const int lane = __ffs(static_cast<int>(lanes)) - 1;
        const BinBox other = {__shfl_sync(ALL_LANES, box.packed, lane)};
        const unsigned end = lanes == 0 ? 0 : other.left() + other.width();
#pragma unroll 1
        for (unsigned column = other.left(); column < end; column++)
            visit(column * GRID + lane_index(), lane);
    }
}

__device__ void count_round(BinBox box, uint16_t *counts) {
    // There are no 16-bit atomics, so a count is half of a word.
    uint32_t *words = reinterpret_cast<uint32_t *>(counts) + box.left() * (GRID / 2);
    if (round_is_small(box))
        for_each_corner(box, [&](unsigned right, unsigned down) {
            const unsigned row = box.top() + down;
            atomicAdd(&words[right * (GRID / 2) + row / 2], 1U << row % 2 * 16);
        });
    else
        walk_rows(box, [&](unsigned bin, int) { counts[bin]++; });
    __syncwarp();
}

// A circle's slot in a bin is the cursor, plus the lower lanes that touch its column and its row.
__device__ void scatter_small_round(BinBox box, uint16_t *cursors, uint16_t *entries, int place) {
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
        entries[slots[right][down]] = static_cast<uint16_t>(place);
        if ((in_column[right] & in_row[down] & higher) == 0)
            corner[right * GRID + down] = static_cast<uint16_t>(slots[right][down] + 1);
    });
}

__device__ void scatter_round(BinBox box, uint16_t *cursors, uint16_t *entries, int round) {
    if (round_is_small(box))
        scatter_small_round(box, cursors, entries, place_in_chunk(round, lane_index()));
    else
        walk_rows(box, [&](unsigned bin, int lane) {
            entries[cursors[bin]++] = static_cast<uint16_t>(place_in_chunk(round, lane));
        });
    __syncwarp();
}

// Turns counts into cursors, ordered by bin and then by warp, and returns the number of entries.
// Four 16-bit counts share a 64-bit word; no sum carries, since all stay under CHUNK_ENTRIES.
__device__ uint32_t scan_counts(Shared &shared) {
    const auto four_bins = [&](int warp) -> uint64_t & {
        return reinterpret_cast<uint64_t *>(shared.cursors[warp])[threadIdx.x];
    };
    constexpr uint64_t EACH = 0x0001000100010001;
    uint64_t totals = 0;
    for (int warp = 0; warp < WARPS; warp++)
        totals += four_bins(warp);
    const uint64_t running = totals * EACH; // an inclusive scan of the four
    const BlockScan scan = block_scan(static_cast<uint32_t>(running >> 48), shared.warp_totals);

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
__device__ void write_lists(const Bins &bins, const Shared &shared, int level, uint32_t entries) {
    const uint16_t *ends = shared.cursors[WARPS - 1];
    for (int fine = static_cast<int>(threadIdx.x); fine < BINS; fine += LIST_THREADS) {
        const int bin = (fine / GRID >> level) * GRID + (fine % GRID >> level);
        const uint16_t first = bin > 0 ? ends[bin - 1] : 0;
        bins.ranges[blockIdx.x * BINS + fine] = {first, static_cast<uint16_t>(ends[bin] - first)};
    }
    constexpr unsigned PER_STORE = sizeof(uint4) / sizeof(uint16_t);
    uint4 *out = reinterpret_cast<uint4 *>(bins.entries + blockIdx.x * CHUNK_ENTRIES);
    for (unsigned i = threadIdx.x; i * PER_STORE < entries; i += LIST_THREADS)
        out[i] = reinterpret_cast<const uint4 *>(shared.entries)[i];
}

__global__ void __launch_bounds__(LIST_THREADS, 4) bin_lists(const SlabJob job) {
    __shared__ Shared shared;

    const OpenBins open = binning_begin(job.progress);
    if (open.rows == 0)
        return;
    for (int warp = 0; warp < WARPS; warp++)
        reinterpret_cast<uint64_t *>(shared.cursors[warp])[threadIdx.x] = 0;
    Boxes boxes;
    const int level = coarsen_to_fit(boxes, load_boxes(job, open, boxes), shared);

    uint16_t *cursors = shared.cursors[warp_index()];
#pragma unroll 1
    for (const BinBox box : boxes)
        count_round(box, cursors);
    __syncthreads();
    const uint32_t entries = scan_counts(shared);
    __syncthreads();
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++)
        scatter_round(boxes[round], cursors, shared.entries, round);
    __syncthreads();
    write_lists(job.bins, shared, level, entries);
}

} // namespace

cudaError_t launch_bin_lists(const SlabJob &job, cudaStream_t stream) {
    bin_lists<<<job.bins.segment_count, LIST_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
