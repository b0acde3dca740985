// Sorted tiles: count per 16 x 16 tile, scan, scatter with atomics, sort each tile's list, shade.
#include <cub/device/device_segmented_radix_sort.cuh>

#include "bench/baselines/baselines.h"
#include "bench/baselines/binned.cuh"

namespace {

constexpr uint32_t SIDE = 16, THREADS = SIDE * SIDE;

__global__ void __launch_bounds__(THREADS)
    shade_lists(Scene scene, Cells cells, const uint32_t *circles) {
    __shared__ PreparedCircle batch[THREADS];
    PixelPainter painter = {static_cast<int32_t>(blockIdx.x * SIDE + threadIdx.x % SIDE),
                            static_cast<int32_t>(blockIdx.y * SIDE + threadIdx.x / SIDE)};
    const size_t tile = static_cast<size_t>(blockIdx.y) * cells.across + blockIdx.x;
    const Offset first = cells.starts[tile];
    scene.with_mode([&](DrawMode mode) {
        for (Offset end = cells.starts[tile + 1]; end > first;) {
            const auto count = static_cast<uint32_t>(MIN_OF(end - first, THREADS));
            if (threadIdx.x < count)
                batch[threadIdx.x] = prepared_circle(scene, circles[end - 1 - threadIdx.x], mode);
            __syncthreads();
            for (uint32_t i = 0; i < count; i++)
                painter.paint(scene, batch[i], mode);
            __syncthreads();
            end -= count;
        }
    });
    painter.finish(scene);
}

class SortedTiles : public BinnedRenderer {
    cub::DoubleBuffer<uint32_t> circles;
    CubScratch sort_space;

    bool sort(Error *error) {
        return cuda_ok(cub::DeviceSegmentedRadixSort::SortKeys(
                           sort_space.memory, sort_space.bytes, circles, static_cast<int>(pairs),
                           static_cast<int>(cells.count), cells.starts, cells.starts + 1, 0,
                           static_cast<int>(circle_bits()), queue),
                       "sorting with CUB", error);
    }

    bool set_up(Error *error) override {
        if (!set_up_cells<SIDE>(error))
            return false;
        is_unsupported = pairs > INT32_MAX;
        if (is_unsupported)
            return error_set(error, "its lists of %llu circles are too long for CUB's sort", pairs);
        return on_device(circles.d_buffers[0], pairs, error) &&
               on_device(circles.d_buffers[1], pairs, error) && sort(error) &&
               on_device(sort_space.memory, sort_space.bytes, error);
    }

    bool launch(Error *error) override {
        if (!make_lists<SIDE>(circles.Current(), error) || !sort(error))
            return false;
        shade_lists<<<tile_grid(SIDE), THREADS, 0, queue>>>(scene, cells, circles.Current());
        return launched(error);
    }
};

} // namespace

DEFINE_WORKLOAD(sorted_tiles_open, SortedTiles)
