// Bins circles as bit masks. A box touches a bin exactly where it touches the bin's column and its
// row, so 64 lines of one bit a circle describe all 1,024 bins, whatever the circles' size.
#pragma once

#include "kernels/cuda/binning.cuh"

// A block's part of every line. It passes through shared memory to be written in whole sectors.
template <int WORDS>
struct MaskMemory {
    uint32_t lines[2 * GRID][WORDS + 1];
};

// The whole block calls this. Each warp holds a run of circles, 32 consecutive ones in each round.
template <int ROUNDS, int WORDS>
__device__ inline void bin_as_masks(const DeviceBins &bins, const BinBox (&boxes)[ROUNDS],
                                    MaskMemory<WORDS> &masks) {
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int word = warp_index() * ROUNDS + round;
        masks.lines[lane_index()][word] = warp_transpose(boxes[round].columns());
        masks.lines[GRID + lane_index()][word] = warp_transpose(boxes[round].rows());
    }
    __syncthreads();

    constexpr unsigned LINES_AT_ONCE = WARP / ROUNDS;
    const unsigned first_line = threadIdx.x / WORDS, word = threadIdx.x % WORDS;
    uint32_t *out = bins.lines + first_line * bins.word_count + blockIdx.x * WORDS + word;
#pragma unroll
    for (unsigned line = 0; line < 2 * GRID; line += LINES_AT_ONCE)
        out[line * bins.word_count] = masks.lines[first_line + line][word];
}
