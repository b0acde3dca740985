// Bins a large slab, a chunk to each block, in the way that suits its circles.
#include "kernels/cuda/lists.cuh"
#include "kernels/cuda/masks.cuh"

namespace {

__device__ uint32_t sample_index(const DeviceCircles &circles) {
    return circles.count / WARPS * warp_index() + lane_index();
}

// Lists cost work for every bin that a circle touches, and masks cost every tile work for every
// circle. So masks win once most circles touch several bins: their tiles have much to paint, or
// close early. All blocks judge by the same sample, and so agree.
__device__ BinFormat choose_format(BinBox box) {
    const int straddling = __syncthreads_count(box.width() * box.height() > 1);
    return straddling > LEAST_STRADDLING_FOR_MASKS ? BinFormat::MASKS : BinFormat::LISTS;
}

template <int CHUNK>
__global__ void __launch_bounds__(CHUNK_THREADS, CHUNK_BLOCKS_PER_SM)
    bin_chunks(const SlabJob job) {
    constexpr int ROUNDS = CHUNK / CHUNK_THREADS; // circles a thread
    __shared__ union {
        MaskMemory<CHUNK / WARP> masks;
        ListMemory<ROUNDS> lists;
    } shared;

    const OpenBins open = binning_begin(job.region);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        job.crowded->judged = job.crowded->count = job.crowded->parts_taken = 0;
    if (open.rows == 0)
        return;
    const uint32_t first = blockIdx.x * CHUNK + place_in_chunk<ROUNDS>(0, lane_index());
    const Disc sample = load_disc_clamped(job.circles, sample_index(job.circles));
    Disc discs[ROUNDS];
    const auto load = [&](int round) {
        discs[round] = load_disc_clamped(job.circles, first + round * WARP);
    };
    for_each_round<DISCS_AHEAD>(load);
    clear_counts(shared.lists);
    const WarpCursors cursors = warp_cursors(shared.lists);
    const BinFormat format = choose_format(bin_box(job, sample_index(job.circles), sample, open));
    BinBox boxes[ROUNDS];
    for_each_round<ROUNDS>([&](int round) {
        boxes[round] = bin_box(job, first + round * WARP, discs[round], open);
        if (round + DISCS_AHEAD < ROUNDS)
            load(round + DISCS_AHEAD);
        // This overlaps the loads. A larger box stays within its bins, and is counted again later.
        if (format == BinFormat::LISTS)
            count_small_round(boxes[round], cursors);
        hold_loads_in_place();
    });

    if (blockIdx.x == 0 && threadIdx.x == 0)
        *job.bins.chosen = format;
    if (format == BinFormat::MASKS)
        bin_as_masks(job.bins, boxes, shared.masks);
    else
        bin_as_lists(job.bins, boxes, cursors, shared.lists);
}

} // namespace

cudaError_t launch_bin_chunks(const SlabJob &job, cudaStream_t stream) {
    const auto kernel =
        job.bins.chunk_size == LARGE_CHUNK ? bin_chunks<LARGE_CHUNK> : bin_chunks<SMALL_CHUNK>;
    kernel<<<job.bins.chunk_count, CHUNK_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
