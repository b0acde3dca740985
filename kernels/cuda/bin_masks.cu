// Bins a modest slab as masks, a circle to each thread, since only its latency matters.
#include "kernels/cuda/masks.cuh"

namespace {

constexpr int WORDS = MASK_THREADS / WARP;

__global__ void __launch_bounds__(MASK_THREADS) bin_masks(const SlabJob job) {
    __shared__ MaskMemory<WORDS> masks;

    const OpenBins open = binning_begin(job.region);
    const uint32_t index = blockIdx.x * MASK_THREADS + threadIdx.x;
    const BinBox boxes[] = {bin_box(job, index, load_disc_clamped(job.circles, index), open)};
    bin_as_masks(job.bins, boxes, masks);
}

} // namespace

cudaError_t launch_bin_masks(const SlabJob &job, cudaStream_t stream) {
    bin_masks<<<job.bins.word_count / WORDS, MASK_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
