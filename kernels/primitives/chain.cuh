// How a tile learns the sum of all tiles before it within one launch: Merrill and Garland's
// decoupled look-back.
//
// Each tile has one 64-bit link. It posts its own sum there as soon as it has it, adds up earlier
// links until it meets one that holds a running total, and then posts its own running total. A
// link's tag and sum travel in one word, so no fence is needed; and the tag names the launch, so
// links need no clearing between launches. Like CUB, this relies on blocks starting in order.
#pragma once

#include "kernels/primitives/warp.cuh"

struct Chain {
    unsigned long long *links;
    unsigned own_tag; // marks a tile's own sum; one more marks a running total. Older tags are less
};

template <class Shape>
__device__ __forceinline__ void link_post(Chain chain, unsigned tag, unsigned sum) {
    const unsigned long long link = (unsigned long long)tag << 32 | sum;
    asm volatile(
        "st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(chain.links + blockIdx.x * Shape::spacing()),
        "l"(link)
        : "memory");
}

// Before the first tile there is a running total of 0.
template <class Shape>
__device__ __forceinline__ unsigned long long link_read(Chain chain, int tile) {
    unsigned long long link = (unsigned long long)(chain.own_tag + 1) << 32;
    if (tile >= 0)
        asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                     : "=l"(link)
                     : "l"(chain.links + tile * Shape::spacing())
                     : "memory");
    return link;
}

// For one whole warp, which looks at 32 links at a time and asks again only for those still
// missing.
template <class Shape>
__device__ __forceinline__ unsigned sum_of_earlier_tiles(Chain chain) {
    unsigned sum = 0;
    for (int tile = (int)blockIdx.x - 1 - (int)lane_index();; tile -= (int)WARP_LANES) {
        unsigned long long link = link_read<Shape>(chain, tile);
        unsigned totals;
        bool is_needed;
        for (;;) {
            const auto tag = (unsigned)(link >> 32);
            totals = __ballot_sync(ALL_LANES, tag > chain.own_tag);
            is_needed = (totals ^ (totals - 1)) >> lane_index() & 1; // up to the nearest, or all
            const bool is_missing = is_needed && tag < chain.own_tag;
            if (!__any_sync(ALL_LANES, is_missing))
                break;
            if (Shape::pause())
                __nanosleep(Shape::pause());
            if (is_missing || Shape::reread())
                link = link_read<Shape>(chain, tile);
        }
        sum += is_needed ? (unsigned)link : 0;
        if (totals)
            return warp_sum(sum);
    }
}

// The sum of all that comes before this warp's stretch, given each warp's own. The whole block
// calls it once. `meanwhile` runs after the tile's sum is posted, so that it delays no other tile.
template <class Shape, class Work>
__device__ __forceinline__ unsigned chain_prefix(Chain chain, unsigned stretch_sum,
                                                 Work meanwhile) {
    __shared__ unsigned stretch_sums[Shape::WARPS];
    __shared__ unsigned tile_prefix;
    if (lane_index() == 0)
        stretch_sums[warp_index()] = stretch_sum;
    __syncthreads();
    const unsigned lane_sum = lane_index() < Shape::WARPS ? stretch_sums[lane_index()] : 0;
    const unsigned tile_sum = warp_sum(lane_sum);
    if (threadIdx.x == 0)
        link_post<Shape>(chain, chain.own_tag, tile_sum);
    const unsigned within_tile = warp_sum(lane_index() < warp_index() ? lane_sum : 0);

    meanwhile();

    if (warp_index() == 0) {
        const unsigned earlier = sum_of_earlier_tiles<Shape>(chain);
        if (lane_index() == 0) {
            link_post<Shape>(chain, chain.own_tag + 1, earlier + tile_sum);
            tile_prefix = earlier;
        }
    }
    __syncthreads();
    return tile_prefix + within_tile;
}
