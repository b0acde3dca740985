// Find-repeats' kernel: mark, scan and scatter fused, with one block for each tile.
#pragma once

#include "kernels/primitives/chain.cuh"
#include "kernels/primitives/tile.cuh"

// Bit 4 * R + K says that value K of this lane's quad in row R equals the value after it.
using Marks = unsigned long long;

template <class Shape>
__device__ __forceinline__ Marks mark_repeats(Stretch stretch, unsigned after_stretch,
                                              unsigned length) {
    static_assert(4 * Shape::ROWS <= 8 * sizeof(Marks));
    Marks marks = 0;
    unsigned next_row_x = after_stretch;
#pragma unroll
    for (int row = Shape::ROWS - 1; row >= 0; row--) {
        const unsigned place = row * WARP + lane_index();
        const uint4 quad = stretch.quads[place];
        // Lane 31 asks lane 0, which answers for the next row.
        const unsigned after =
            __shfl_sync(ALL_LANES, lane_index() == 0 ? next_row_x : quad.x, lane_index() + 1);
        next_row_x = quad.x;
        const unsigned bits = (quad.x == quad.y ? 1 : 0) | (quad.y == quad.z ? 2 : 0) |
                              (quad.z == quad.w ? 4 : 0) | (quad.w == after ? 8 : 0);
        marks |= (Marks)bits << 4 * row;
    }
    if (stretch.is_inner)
        return marks;
    // Only values before the input's last have one after them.
    const int ahead = static_cast<int>(length - 1 - stretch.first - 4 * lane_index());
    const unsigned pairs = ahead <= 0 ? 0 : ahead / ROW_VALUES * 4 + min(ahead % ROW_VALUES, 4U);
    return pairs < 8 * sizeof(Marks) ? marks & ((Marks{1} << pairs) - 1) : marks;
}

// Overwrites the start of the stretch with the indices of its marks, in order.
template <class Shape>
__device__ __forceinline__ void gather_indices(Stretch stretch, Marks marks) {
    static_assert(Shape::ROWS % 4 == 0);
    auto *indices = reinterpret_cast<unsigned *>(stretch.quads);
#pragma unroll
    for (unsigned group = 0; group < Shape::ROWS; group += 4) {
        // A row has at most 128 marks, so one scan counts four rows, a byte each.
        unsigned counts = 0;
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
            counts |= __popc(static_cast<unsigned>(marks >> 4 * (group + i)) & 15) << 8 * i;
        const unsigned running = warp_running_sum(counts);
        const unsigned before = running - counts, totals = warp_last(running);
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            const unsigned first = stretch.first + (group + i) * ROW_VALUES + 4 * lane_index();
            unsigned *slot = indices + (before >> 8 * i & 255);
#pragma unroll
            for (unsigned k = 0; k < 4; k++)
                if (marks >> (4 * (group + i) + k) & 1)
                    *slot++ = first + k;
            indices += totals >> 8 * i & 255;
        }
    }
}

template <class Shape>
__global__ void __launch_bounds__(Shape::THREADS)
    find_repeats_in_tiles(const unsigned *in, unsigned length, Chain chain, unsigned *indices,
                          unsigned *count) {
    const Stretch stretch = stretch_of_warp<Shape>(length);
    const unsigned after_stretch = stretch.is_inner ? in[stretch.first + Shape::STRETCH] : 0;
    stretch_load<Shape>(stretch, in, length);
    const Marks marks = mark_repeats<Shape>(stretch, after_stretch, length);
    const unsigned found = warp_sum(__popcll(marks));
    const unsigned prefix =
        chain_prefix<Shape>(chain, found, [&] { gather_indices<Shape>(stretch, marks); });

    const auto *gathered = reinterpret_cast<const unsigned *>(stretch.quads);
    for (unsigned i = lane_index(); i < found; i += WARP)
        indices[prefix + i] = gathered[i];
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == Shape::THREADS - 1)
        *count = prefix + found;
}
