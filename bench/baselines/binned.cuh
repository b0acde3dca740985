// Count, scan and scatter with atomics: a list of circles for each square cell, in no order.
//
// The lists' total length is found once, while setting up. A real program would have to wait for it
// in every frame, so this favours the baselines.
#pragma once

#include "bench/baselines/renderer.cuh"

using Offset = unsigned long long;

struct Cells {
    uint32_t across;
    size_t count;
    unsigned share_bits; // 2^this threads share the cells of one circle
    Offset *tallies;
    Offset *starts; // of each cell's list, and then their total length
};

// Calls visit(cell, circle) for this thread's share of the pairs. Cells are SIDE pixels wide.
template <uint32_t SIDE, class Visit>
__device__ __forceinline__ void for_each_pair(const Scene &scene, const Cells &cells, Visit visit) {
    const size_t circle = thread_in_grid() >> cells.share_bits;
    if (circle >= scene.count)
        return;
    const Disc disc = scene.disc(circle);
    const PixelBox box = disc_box(&scene.canvas, disc, scene.whole());
    if (box_is_empty(box))
        return;
    const DrawMode mode = {scene.canvas.edges, SHADING_FLAT, scene.canvas.giant_radius, nullptr};
    const PreparedCircle painted = {disc_prepare(disc, mode), {1, 1, 1, 1}};
    const uint32_t left = box.left / SIDE, across = DIVIDE_UP(box.right, SIDE) - left;
    const uint32_t top = box.top / SIDE, down = DIVIDE_UP(box.bottom, SIDE) - top;
    const uint32_t sharers = 1U << cells.share_bits;
    for (uint32_t i = thread_in_grid() & (sharers - 1); i < across * down; i += sharers) {
        const auto x = static_cast<int32_t>(left + i % across),
                   y = static_cast<int32_t>(top + i / across);
        bool belongs;
        if constexpr (SIDE == 1) {
            const Fragment fragment = PixelPainter{x, y}.fragment(scene, painted, mode);
            belongs = fragment.reached && fragment.alpha > 0;
        } else {
            belongs = scene.may_touch(disc, x * SIDE, y * SIDE, SIDE);
        }
        if (belongs)
            visit(static_cast<size_t>(y) * cells.across + x, static_cast<uint32_t>(circle));
    }
}

template <uint32_t SIDE>
__global__ void count_pairs(Scene scene, Cells cells) {
    for_each_pair<SIDE>(scene, cells,
                        [&](size_t cell, uint32_t) { atomicAdd(&cells.tallies[cell], 1); });
}

// A key is the circle, with the cell above its low `circle_bits` bits if a Key has room for that.
template <uint32_t SIDE, class Key>
__global__ void scatter_pairs(Scene scene, Cells cells, unsigned circle_bits, Key *keys) {
    for_each_pair<SIDE>(scene, cells, [&](size_t cell, uint32_t circle) {
        const Offset rank = atomicAdd(&cells.tallies[cell], ~Offset{0}) - 1;
        const size_t above = sizeof(Key) > sizeof circle ? cell << circle_bits : 0;
        keys[cells.starts[cell] + rank] = static_cast<Key>(above | circle);
    });
}

class BinnedRenderer : public BaselineRenderer {
  protected:
    template <uint32_t SIDE>
    bool set_up_cells(Error *error) {
        return BaselineRenderer::set_up(error) && allocate_cells(SIDE, error) &&
               count_and_scan<SIDE>(error) && copy(&pairs, cells.starts + cells.count, 1, error) &&
               wait(error);
    }

    template <uint32_t SIDE, class Key>
    bool make_lists(Key *keys, Error *error) {
        if (!count_and_scan<SIDE>(error))
            return false;
        scatter_pairs<SIDE>
            <<<pair_blocks(), BLOCK_THREADS, 0, queue>>>(scene, cells, circle_bits(), keys);
        return launched(error);
    }

    unsigned circle_bits() const {
        return MAX_OF(bits_to_index(scene.count), 1);
    }

    Cells cells = {};
    Offset pairs = 0;

  private:
    bool allocate_cells(uint32_t side, Error *error);
    bool scan(Error *error);

    unsigned pair_blocks() const {
        return blocks_for_threads(static_cast<size_t>(scene.count) << cells.share_bits);
    }

    template <uint32_t SIDE>
    bool count_and_scan(Error *error) {
        if (!fill(cells.tallies, 0, cells.count + 1, error))
            return false;
        count_pairs<SIDE><<<pair_blocks(), BLOCK_THREADS, 0, queue>>>(scene, cells);
        return launched(error) && scan(error);
    }

    CubScratch scan_space;
};
