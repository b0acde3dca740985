// A block's tile of the input, held in shared memory while the block waits for its prefix.
//
// Each warp owns one stretch of the tile, made of rows of 32 lanes by 4 values. Shared memory holds
// more than registers could, so that loads stay in flight while most blocks are waiting.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/cuda/warp.cuh"

constexpr unsigned ROW_VALUES = 4 * WARP;

template <unsigned Warps, unsigned Rows>
struct TileShape {
    static constexpr unsigned WARPS = Warps, ROWS = Rows;
    static constexpr unsigned THREADS = WARPS * WARP;
    static constexpr unsigned STRETCH = ROWS * ROW_VALUES;
    static constexpr unsigned VALUES = WARPS * STRETCH;
    static constexpr unsigned BYTES = VALUES * sizeof(unsigned);
};

struct Stretch {
    uint4 *quads;   // in shared memory; lane L's part of row R is at R * WARP + L
    unsigned first; // the index in the input of its first value
    bool is_inner;  // the input goes on past its end
};

// The input is read once, so it is marked as the first thing to leave the cache.
template <class Shape>
__device__ __forceinline__ void copy_stretch(uint4 *quads, const uint4 *from) {
#if __CUDA_ARCH__ >= 800
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++) {
        const unsigned quad = row * WARP + lane_index();
        const auto to = static_cast<unsigned>(__cvta_generic_to_shared(quads + quad));
        asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(to),
                     "l"(from + quad), "l"(policy));
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
#else
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++)
        quads[row * WARP + lane_index()] = __ldcs(from + row * WARP + lane_index());
#endif
}

template <class Shape>
__device__ __forceinline__ Stretch stretch_of_warp(unsigned length) {
    extern __shared__ uint4 tile[];
    const unsigned first = blockIdx.x * Shape::VALUES + warp_index() * Shape::STRETCH;
    return {tile + warp_index() * Shape::STRETCH / 4, first, first + Shape::STRETCH < length};
}

// Values past the end of the input read as 0.
template <class Shape>
__device__ __forceinline__ void stretch_load(Stretch stretch, const unsigned *in, unsigned length) {
    if (stretch.is_inner) {
        copy_stretch<Shape>(stretch.quads, reinterpret_cast<const uint4 *>(in + stretch.first));
    } else {
        auto *values = reinterpret_cast<unsigned *>(stretch.quads);
        for (unsigned i = lane_index(); i < Shape::STRETCH; i += WARP)
            if (stretch.first + i < length)
                __pipeline_memcpy_async(values + i, in + stretch.first + i, sizeof *in);
            else
                values[i] = 0;
        __pipeline_commit();
        __pipeline_wait_prior(0);
    }
    __syncwarp();
}
