// The exclusive scan's kernel: one block for each tile.
#pragma once

#include "kernels/primitives/chain.cuh"
#include "kernels/primitives/tile.cuh"

static __device__ __forceinline__ unsigned quad_sum(uint4 quad) {
    return quad.x + quad.y + quad.z + quad.w;
}

// Replaces each value with the sum of those before it in the stretch.
template <class Shape>
__device__ __forceinline__ void scan_stretch(Stretch stretch) {
    unsigned earlier_rows = 0;
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++) {
        uint4 &quad = stretch.quads[row * WARP + lane_index()];
        const uint4 values = quad;
        const unsigned running = warp_running_sum(quad_sum(values));
        const unsigned x = earlier_rows + running - quad_sum(values);
        quad = {x, x + values.x, x + values.x + values.y, x + values.x + values.y + values.z};
        earlier_rows += warp_last(running);
    }
}

template <class Shape>
__device__ __forceinline__ void store_stretch(Stretch stretch, unsigned prefix, unsigned *out,
                                              unsigned length) {
    if (!stretch.is_inner) {
        const auto *values = reinterpret_cast<const unsigned *>(stretch.quads);
        for (unsigned i = lane_index(); i < Shape::STRETCH && stretch.first + i < length; i += WARP)
            out[stretch.first + i] = prefix + values[i];
        return;
    }
    auto *quads = reinterpret_cast<uint4 *>(out + stretch.first);
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++) {
        const unsigned i = row * WARP + lane_index();
        const uint4 quad = stretch.quads[i];
        quads[i] = {prefix + quad.x, prefix + quad.y, prefix + quad.z, prefix + quad.w};
    }
}

template <class Shape>
__global__ void __launch_bounds__(Shape::THREADS)
    scan_tiles(const unsigned *in, unsigned length, Chain chain, unsigned *out) {
    const Stretch stretch = stretch_of_warp<Shape>(length);
    stretch_load<Shape>(stretch, in, length);
    unsigned sum = 0;
#pragma unroll
    for (unsigned row = 0; row < Shape::ROWS; row++)
        sum += quad_sum(stretch.quads[row * WARP + lane_index()]);
    const unsigned prefix =
        chain_prefix<Shape>(chain, warp_sum(sum), [&] { scan_stretch<Shape>(stretch); });
    store_stretch<Shape>(stretch, prefix, out, length);
}
