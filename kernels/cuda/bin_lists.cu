// Bins a large slab as lists: count, scan, and a scatter that keeps order, all in shared memory.
//
// A block takes one chunk, and each of its warps a run of that chunk with cursors of its own.
// Within a warp, each lane owns one row of bins and visits the circles that touch it in order. So
// no two threads share a cursor: there are no atomics, and nothing to sort.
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

// A thread's part of the chunk. In each round, a warp holds 32 consecutive circles.
struct Share {
    BinBox boxes[ROUNDS];
    uint32_t in_my_row[ROUNDS]; // the lanes whose circle touches the row that this lane owns
};

__device__ int place_in_chunk(int round, int lane) {
    return (warp_index() * ROUNDS + round) * WARP + lane;
}

__device__ void load_boxes(const SlabJob &job, OpenBins open, Share &share) {
    constexpr int IN_FLIGHT = 8;
#pragma unroll
    for (int first = 0; first < ROUNDS; first += IN_FLIGHT) {
        const uint32_t index = blockIdx.x * CHUNK + place_in_chunk(first, lane_index());
        Disc discs[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            discs[i] = load_disc_clamped(job.circles, index + i * WARP);
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++)
            share.boxes[first + i] = bin_box(job, index + i * WARP, discs[i], open);
    }
}

// Doubles the bins' size until the chunk's (bin, circle) pairs fit, and returns how often. This is
// what bounds memory: with one bin, a circle makes one pair.
__device__ int coarsen_to_fit(Share &share, Shared &shared) {
    for (int level = 0;; level++) {
        uint32_t pairs = 0;
#pragma unroll
        for (const BinBox box : share.boxes)
            pairs += box.area();
        if (block_scan(pairs, shared.warp_totals).total <= CHUNK_ENTRIES)
            return level;
#pragma unroll
        for (BinBox &box : share.boxes)
            box = box.coarser();
        __syncthreads();
    }
}

// Calls visit(cursor, circle) for each pair in the row that this lane owns, in painting order.
template <typename Visit>
__device__ void for_each_pair(const Share &share, Shared &shared, Visit visit) {
    uint16_t *row_cursors = &shared.cursors[warp_index()][lane_index()];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t lanes = share.in_my_row[round]; __any_sync(ALL_LANES, lanes);
             lanes &= lanes - 1) {
            const int lane = __ffs(static_cast<int>(lanes)) - 1;
            const BinBox box = {__shfl_sync(ALL_LANES, share.boxes[round].packed, lane)};
            if (lanes == 0)
                continue;
#pragma unroll 1
            for (int column = box.left(); column <= box.right(); column++)
                visit(row_cursors[column * GRID], place_in_chunk(round, lane));
        }
    }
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
    Share share;
    load_boxes(job, open, share);
    const int level = coarsen_to_fit(share, shared);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        share.in_my_row[round] = warp_transpose(share.boxes[round].rows());

    for_each_pair(share, shared, [](uint16_t &count, int) { count++; });
    __syncthreads();
    const uint32_t entries = scan_counts(shared);
    __syncthreads();
    for_each_pair(share, shared, [&](uint16_t &cursor, int circle) {
        shared.entries[cursor++] = static_cast<uint16_t>(circle);
    });
    __syncthreads();
    write_lists(job.bins, shared, level, entries);
}

} // namespace

cudaError_t launch_bin_lists(const SlabJob &job, cudaStream_t stream) {
    bin_lists<<<job.bins.segment_count, LIST_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
