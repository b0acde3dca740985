// Bit tricks and scans across a warp or a block.
#pragma once

#include <stdint.h>

#include "kernels/cuda/tuning.cuh"

constexpr unsigned ALL_LANES = 0xFFFFFFFFU;

__device__ inline int lane_index() {
    return static_cast<int>(threadIdx.x % WARP);
}

__device__ inline int warp_index() {
    return static_cast<int>(threadIdx.x / WARP);
}

// Bits `first` to `last`, both included.
__device__ inline uint32_t bit_span(int first, int last) {
    return (2U << last) - (1U << first);
}

// Clears the highest set bit, and returns its number.
__device__ inline int take_highest_bit(uint32_t &bits) {
    int bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits)); // 31 - __clz() compiles to two more steps
    bits ^= 1U << bit;
    return bit;
}

// The number of the set bit that has `rank` set bits below it.
__device__ inline int bit_of_rank(uint32_t bits, int rank) {
    int bit = 0;
#pragma unroll
    for (int width = WARP / 2; width > 0; width /= 2)
        if (__popc(bits << (WARP - bit - width)) <= rank)
            bit += width;
    return bit;
}

// Transposes the 32 x 32 matrix of bits whose rows the lanes hold: bit j of lane i's result is bit
// i of lane j's argument. Each step swaps the off-diagonal blocks of one size.
__device__ inline uint32_t warp_transpose(uint32_t row) {
    uint32_t low_blocks = 0x0000FFFFU;
#pragma unroll
    for (int size = WARP / 2; size > 0; size /= 2, low_blocks ^= low_blocks << size) {
        const bool is_upper = (lane_index() & size) != 0;
        const uint32_t other = __shfl_xor_sync(ALL_LANES, row, size);
        const uint32_t moved = __funnelshift_l(other, other, is_upper ? WARP - size : size);
        const uint32_t kept = is_upper ? ~low_blocks : low_blocks;
        row = (row & kept) | (moved & ~kept);
    }
    return row;
}

struct BlockScan {
    uint32_t before; // the sum over lower threads
    uint32_t total;
};

// The block must pass a barrier before `warp_totals` is used again.
template <int WARPS>
__device__ inline BlockScan block_scan(uint32_t value, uint32_t (&warp_totals)[WARPS]) {
    uint32_t through = value;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, through, distance);
        through += lane_index() >= distance ? lower : 0;
    }
    if (lane_index() == WARP - 1)
        warp_totals[warp_index()] = through;
    __syncthreads();

    BlockScan scan = {through - value, 0};
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++) {
        scan.before += warp < warp_index() ? warp_totals[warp] : 0;
        scan.total += warp_totals[warp];
    }
    return scan;
}
