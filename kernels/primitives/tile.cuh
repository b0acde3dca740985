// A block's tile of the input, held in shared memory while the block waits for its prefix.
//
// Each warp owns one stretch of the tile, made of rows of 32 lanes by 4 values. Shared memory holds
// more than registers could, so that loads stay in flight while most blocks are waiting.
#pragma once

#include <cuda_pipeline.h>

#include "kernels/primitives/warp.cuh"

constexpr unsigned ROW_VALUES = 4 * WARP_LANES;

template <unsigned Warps, unsigned Rows>
struct TileShape {
    static constexpr unsigned WARPS = Warps, ROWS = Rows;
    static constexpr unsigned THREADS = WARPS * WARP_LANES;
    static constexpr unsigned STRETCH = ROWS * ROW_VALUES;
    static constexpr unsigned VALUES = WARPS * STRETCH;
    static constexpr unsigned BYTES = VALUES * sizeof(unsigned);
};

struct Stretch {
    uint4 *quads;   // in shared memory; lane L's part of row R is at R * WARP_LANES + L
    unsigned first; // the index in the input of its first value
    bool is_inner;  // the input goes on past its end
};

template <class Shape>
__device__ __forceinline__ void prefetch_tile(const unsigned *in, unsigned length) {
#if __CUDA_ARCH__ >= 900
    const unsigned first = blockIdx.x * Shape::VALUES + Shape::ahead();
    if (Shape::ahead() && threadIdx.x == 0 && first + Shape::VALUES <= length)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(in + first),
                     "n"(Shape::BYTES));
#endif
}

template <class Shape>
__device__ __forceinline__ void copy_stretch(uint4 *quads, const unsigned *from) {
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++) {
        const unsigned quad = row * WARP_LANES + lane_index();
        __pipeline_memcpy_async(quads + quad, from + 4 * quad, sizeof(uint4));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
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
    prefetch_tile<Shape>(in, length);
    if (stretch.is_inner) {
        copy_stretch<Shape>(stretch.quads, in + stretch.first);
    } else {
        auto *values = reinterpret_cast<unsigned *>(stretch.quads);
#pragma unroll 8
        for (unsigned i = lane_index(); i < Shape::STRETCH; i += WARP_LANES)
            values[i] = stretch.first + i < length ? in[stretch.first + i] : 0;
    }
    __syncwarp();
}
