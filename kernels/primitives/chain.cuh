// How a tile learns the sum of all tiles before it within one launch: Merrill and Garland's
// decoupled look-back.
//
// Each tile has one 64-bit link. It posts its own sum there as soon as it has it, adds up earlier
// links until it meets one that holds a running total, and then posts its own running total. A
// link's tag and sum travel in one word, so no fence is needed; and the tag names the launch, so
// links need no clearing between launches. Like CUB, this relies on blocks starting in order.
#pragma once

#include "kernels/cuda/warp.cuh"

// A cache line to each: packed links made the many blocks that watch them queue for a few lines.
struct Link {
    unsigned long long word;
    char padding[120];
};

struct Chain {
    Link *links;
    unsigned own_tag; // marks a tile's own sum; one more marks a running total. Older tags are less
};

struct TaggedSum {
    unsigned sum, tag;
};

static __device__ __forceinline__ void link_write(Chain chain, TaggedSum tagged) {
    const unsigned long long word = static_cast<unsigned long long>(tagged.tag) << 32 | tagged.sum;
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(chain.links + blockIdx.x), "l"(word)
                 : "memory");
}

// Before the first tile there is a running total of 0.
static __device__ __forceinline__ TaggedSum link_read(Chain chain, int tile) {
    if (tile < 0)
        return {0, chain.own_tag + 1};
    unsigned long long word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                 : "=l"(word)
                 : "l"(chain.links + tile)
                 : "memory");
    return {static_cast<unsigned>(word), static_cast<unsigned>(word >> 32)};
}

// For one whole warp, which looks at 32 links at a time.
static __device__ __forceinline__ unsigned sum_of_earlier_tiles(Chain chain) {
    unsigned sum = 0;
    for (int tile = static_cast<int>(blockIdx.x) - 1 - static_cast<int>(lane_index());;) {
        const TaggedSum tagged = link_read(chain, tile);
        const unsigned totals = __ballot_sync(ALL_LANES, tagged.tag > chain.own_tag);
        const unsigned needed = totals ^ (totals - 1); // up to the nearest total, or all
        if (__ballot_sync(ALL_LANES, tagged.tag < chain.own_tag) & needed)
            continue;
        sum += needed >> lane_index() & 1 ? tagged.sum : 0;
        if (totals)
            return warp_sum(sum);
        tile -= static_cast<int>(WARP);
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
        link_write(chain, {tile_sum, chain.own_tag});
    const unsigned within_tile = warp_sum(lane_index() < warp_index() ? lane_sum : 0);

    meanwhile();

    if (warp_index() == 0) {
        const unsigned earlier = sum_of_earlier_tiles(chain);
        if (lane_index() == 0) {
            link_write(chain, {earlier + tile_sum, chain.own_tag + 1});
            tile_prefix = earlier;
        }
    }
    __syncthreads();
    return tile_prefix + within_tile;
}
