// Words as sets of 32 circles, bins or lanes.
#pragma once

#include "kernels/cuda/warp.cuh"

// `count` bits, from bit `first` up.
__device__ inline uint32_t bit_run(unsigned first, unsigned count) {
    uint32_t bits;
    asm("bmsk.clamp.b32 %0, %1, %2;" : "=r"(bits) : "r"(first), "r"(count));
    return bits;
}

// Clears the highest set bit, and returns its number.
__device__ inline int take_highest_bit(uint32_t &bits) {
    int bit;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits)); // 31 - __clz() compiles to two more steps
    bits &= bit_run(0, bit);
    return bit;
}

// The number of the set bit that has `rank` set bits below it.
__device__ inline int bit_of_rank(uint32_t bits, uint32_t rank) {
    int bit = 0;
#pragma unroll
    for (int width = WARP / 2; width > 0; width /= 2)
        if (__popc(bits << (WARP - bit - width)) <= static_cast<int>(rank))
            bit += width;
    return bit;
}

// The bits of `a` where `mask` is set, and of `b` elsewhere, in one instruction.
__device__ inline uint32_t bit_select(uint32_t mask, uint32_t a, uint32_t b) {
    uint32_t result;
    asm("lop3.b32 %0, %1, %2, %3, 0xCA;" : "=r"(result) : "r"(mask), "r"(a), "r"(b));
    return result;
}

// Transposes the 32 x 32 matrix of bits whose rows the lanes hold: bit j of lane i's result is bit
// i of lane j's argument. Each step swaps the off-diagonal blocks of one size.
__device__ inline uint32_t warp_transpose(uint32_t row, unsigned lane = lane_index()) {
    row = __byte_perm(row, __shfl_xor_sync(ALL_LANES, row, 16), lane & 16 ? 0x3276 : 0x5410);
    row = __byte_perm(row, __shfl_xor_sync(ALL_LANES, row, 8), lane & 8 ? 0x3715 : 0x6240);
    uint32_t low_blocks = 0x0F0F0F0FU;
#pragma unroll
    for (int size = 4; size > 0; size /= 2, low_blocks ^= low_blocks << size) {
        const uint32_t other = __shfl_xor_sync(ALL_LANES, row, size);
        const uint32_t moved = __funnelshift_l(other, other, lane & size ? WARP - size : size);
        row = bit_select(lane & size ? ~low_blocks : low_blocks, row, moved);
    }
    return row;
}
