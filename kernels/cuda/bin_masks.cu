// Bins a modest slab as bit masks. A box touches a bin exactly where it touches the bin's column
// and its row, so 64 lines of one bit a circle describe all 1,024 bins, whatever the circles' size.
#include "kernels/cuda/binning.cuh"

namespace {

constexpr int WORDS = MASK_THREADS / WARP;

__global__ void __launch_bounds__(MASK_THREADS) bin_masks(const SlabJob job) {
    __shared__ uint32_t lines[2 * GRID][WORDS + 1];

    const OpenBins open = binning_begin(job.progress);
    const uint32_t index = blockIdx.x * MASK_THREADS + threadIdx.x;
    const BinBox box = bin_box(job, index, load_disc_clamped(job.circles, index), open);
    lines[lane_index()][warp_index()] = warp_transpose(box.columns());
    lines[GRID + lane_index()][warp_index()] = warp_transpose(box.rows());
    __syncthreads();

    for (unsigned i = threadIdx.x; i < 2 * GRID * WORDS; i += MASK_THREADS) {
        const unsigned line = i / WORDS, word = i % WORDS;
        job.bins.lines[line * job.bins.word_count + blockIdx.x * WORDS + word] = lines[line][word];
    }
}

} // namespace

cudaError_t launch_bin_masks(const SlabJob &job, cudaStream_t stream) {
    bin_masks<<<job.bins.word_count / WORDS, MASK_THREADS, 0, stream>>>(job);
    return cudaGetLastError();
}
