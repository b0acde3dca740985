// Sums and unions across a warp or a block, all of whose threads call them together.
#pragma once

#include <stdint.h>

#include "kernels/cuda/tuning.cuh"

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// threadIdx.x, read anew at each call. Otherwise the compiler keeps all that follows from it in
// registers, and the shader, which has none to spare, spills: that costs small circles 4%.
__device__ inline unsigned fresh_thread_index() {
    unsigned index;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    __builtin_assume(index < 1024);
    return index;
}

__device__ inline int lane_index() {
    return static_cast<int>(threadIdx.x % WARP);
}

__device__ inline int warp_index() {
    return static_cast<int>(threadIdx.x / WARP);
}

// Short of registers, the compiler delays a load until its value is needed, but not past this.
__device__ inline void hold_loads_in_place() {
    __syncwarp();
}

// The sum of this lane's value and those of the lanes before it.
__device__ inline unsigned warp_running_sum(unsigned value) {
#pragma unroll
    for (int step = 1; step < WARP; step *= 2)
        // The shuffle itself says whether there is such a lane, which __shfl_up_sync() hides.
        asm volatile("{.reg .pred exists; .reg .u32 before;"
                     "shfl.sync.up.b32 before|exists, %0, %1, 0, -1;"
                     "@exists add.u32 %0, %0, before;}"
                     : "+r"(value)
                     : "r"(step));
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

// `total` is in shared memory.
__device__ inline void add_over_block(uint32_t &total, uint32_t value) {
    const uint32_t sum = warp_sum(value);
    if (lane_index() == 0)
        atomicAdd(&total, sum);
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
