// Tile batches: each 64 x 64 tile tests all circles, 1,024 at a time, and keeps the order of those
// that touch it with a scan in shared memory.
#include "bench/baselines/baselines.h"
#include "bench/baselines/renderer.cuh"
#include "kernels/cuda/warp.cuh"

namespace {

constexpr uint32_t SIDE = 64, BATCH = 1024, PIXELS_PER_THREAD = SIDE * SIDE / BATCH;
static_assert(BATCH == WARP * WARP, "a lane holds the count of each warp");

// A thread's pixels lie one above another and a warp's form a compact patch, so that a warp can
// pass over a circle that misses them all.
constexpr uint32_t PATCH_WIDTH = 16, PATCH_HEIGHT = WARP / PATCH_WIDTH * PIXELS_PER_THREAD;

struct Rank {
    uint32_t own, total;
};

// This thread's place among those of the block that say `is_hit`.
__device__ Rank rank_hits(bool is_hit, uint32_t *warp_hits) {
    const uint32_t hits = __ballot_sync(ALL_LANES, is_hit);
    if (lane_index() == 0)
        warp_hits[warp_index()] = __popc(hits);
    __syncthreads();
    const uint32_t count = warp_hits[lane_index()];
    return {warp_sum(lane_index() < warp_index() ? count : 0) +
                __popc(hits & ((1U << lane_index()) - 1)),
            warp_sum(count)};
}

__global__ void __launch_bounds__(BATCH) shade_batches(Scene scene) {
    __shared__ PreparedCircle batch[BATCH];
    __shared__ uint32_t warp_hits[WARP];
    const auto left = static_cast<int32_t>(blockIdx.x * SIDE),
               top = static_cast<int32_t>(blockIdx.y * SIDE);
    const int32_t patch_left = left + warp_index() % (SIDE / PATCH_WIDTH) * PATCH_WIDTH;
    const int32_t patch_top = top + warp_index() / (SIDE / PATCH_WIDTH) * PATCH_HEIGHT;
    PixelPainter painters[PIXELS_PER_THREAD];
    for (uint32_t i = 0; i < PIXELS_PER_THREAD; i++) {
        painters[i].column = patch_left + lane_index() % PATCH_WIDTH;
        painters[i].row = patch_top + lane_index() / PATCH_WIDTH * PIXELS_PER_THREAD + i;
    }

    scene.with_mode([&](DrawMode mode) {
        for (int64_t end = scene.count; end > 0; end -= BATCH) {
            const int64_t circle = end - 1 - threadIdx.x;
            const bool is_hit = circle >= 0 && scene.may_touch(scene.disc(circle), left, top, SIDE);
            const Rank rank = rank_hits(is_hit, warp_hits);
            if (is_hit)
                batch[rank.own] = prepared_circle(scene, circle, mode);
            __syncthreads();
            // The next batch is written only after rank_hits()' barrier, which follows this loop.
            for (uint32_t i = 0; i < rank.total; i++) {
                const PreparedCircle painted = batch[i];
                const Disc disc = {painted.prepared.x, painted.prepared.y, painted.prepared.radius,
                                   0};
                if (scene.may_touch(disc, patch_left, patch_top, PATCH_WIDTH))
                    for (PixelPainter &painter : painters)
                        painter.paint(scene, painted, mode);
            }
        }
    });
    for (const PixelPainter &painter : painters)
        painter.finish(scene);
}

class TileBatches : public BaselineRenderer {
    bool launch(Error *error) override {
        shade_batches<<<tile_grid(SIDE), BATCH, 0, queue>>>(scene);
        return launched(error);
    }
};

} // namespace

DEFINE_WORKLOAD(tile_batches_open, TileBatches)
