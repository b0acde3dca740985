// Sums and unions across a warp or a block, all of whose threads call them together.
#pragma once

#include <stdint.h>

#include "kernels/cuda/tuning.cuh"

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__device__ inline int lane_index() {
    return static_cast<int>(threadIdx.x % WARP);
}

__device__ inline int warp_index() {
    return static_cast<int>(threadIdx.x / WARP);
}

// The sum of this lane's value and those of the lanes before it.
__device__ inline unsigned warp_running_sum(unsigned value) {
#pragma unroll
    for (int step = 1; step < WARP; step *= 2) {
        const unsigned before = __shfl_up_sync(ALL_LANES, value, step);
        value += lane_index() >= step ? before : 0;
    }
    return value;
}

__device__ inline unsigned warp_last(unsigned value) {
    return __shfl_sync(ALL_LANES, value, WARP - 1);
}

__device__ inline unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    return warp_last(warp_running_sum(value));
#endif
}

__device__ inline uint32_t warp_or(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(ALL_LANES, bits);
#else
#pragma unroll
    for (int step = 1; step < WARP; step *= 2)
        bits |= __shfl_xor_sync(ALL_LANES, bits, step);
    return bits;
#endif
}

struct BlockScan {
    uint32_t before; // the sum over lower threads
    uint32_t total;
};

// The block must pass a barrier before `warp_totals` is used again.
template <int WARPS>
__device__ inline BlockScan block_scan(uint32_t value, uint32_t (&warp_totals)[WARPS]) {
    const uint32_t through = warp_running_sum(value);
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
