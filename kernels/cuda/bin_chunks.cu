// Bins a large slab, a chunk to each block, in the way that suits its circles.
#include "kernels/cuda/lists.cuh"

namespace {

// Lists cost work for every bin that a circle touches, and masks cost every tile work for every
// circle. So masks win once most circles touch several bins: their tiles have much to paint, or
// close early. All blocks judge by the same sample, and so agree.
__device__ Binning choose_binning(const SlabJob &job, OpenBins open) {
    const uint32_t index = job.circles.count / WARPS * warp_index() + lane_index();
    const BinBox box = bin_box(job, index, load_disc_clamped(job.circles, index), open);
    const int straddling = __syncthreads_count(box.width() * box.height() > 1);
    return straddling > LEAST_STRADDLING_FOR_MASKS ? Binning::MASKS : Binning::LISTS;
}

__device__ void bin_as_masks(const Bins &bins, const Boxes &boxes) {
    uint32_t *columns =
        bins.lines + lane_index() * bins.word_count + (blockIdx.x * WARPS + warp_index()) * ROUNDS;
    uint32_t *rows = columns + GRID * bins.word_count;
#pragma unroll
    for (int round = 0; round < ROUNDS; round += 4) {
        const auto column = [&](int i) { return warp_transpose(boxes[round + i].columns()); };
        const auto row = [&](int i) { return warp_transpose(boxes[round + i].rows()); };
        *reinterpret_cast<uint4 *>(columns + round) = {column(0), column(1), column(2), column(3)};
        *reinterpret_cast<uint4 *>(rows + round) = {row(0), row(1), row(2), row(3)};
    }
}

__global__ void __launch_bounds__(CHUNK_THREADS, CHUNK_BLOCKS_PER_SM)
    bin_chunks(const SlabJob job) {
    __shared__ Lists lists;

    const OpenBins open = binning_begin(job.progress);
    if (open.rows == 0)
        return;
    const uint32_t first = blockIdx.x * CHUNK + place_in_chunk(0, lane_index());
    Disc discs[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        discs[round] = load_disc_clamped(job.circles, first + round * WARP);

    const Binning binning = choose_binning(job, open);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *job.bins.chosen = binning;
    Boxes boxes;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        boxes[round] = bin_box(job, first + round * WARP, discs[round], open);
    if (binning == Binning::MASKS)
        bin_as_masks(job.bins, boxes);
    else
        bin_as_lists(job.bins, boxes, lists);
}

} // namespace

cudaError_t launch_bin_chunks(const SlabJob &job, cudaStream_t stream) {
    bin_chunks<<<job.bins.chunk_count, CHUNK_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
