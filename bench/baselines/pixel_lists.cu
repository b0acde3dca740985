// Per-pixel lists: count the circles of each pixel, scan, collect (pixel, circle) keys, sort,
// blend.
#include <cub/device/device_radix_sort.cuh>

#include "bench/baselines/baselines.h"
#include "bench/baselines/binned.cuh"

namespace {

__global__ void blend_lists(Scene scene, Cells cells, unsigned circle_bits, const uint64_t *keys) {
    const size_t pixel = thread_in_grid();
    if (pixel >= cells.count)
        return;
    PixelPainter painter = {static_cast<int32_t>(pixel % cells.across),
                            static_cast<int32_t>(pixel / cells.across)};
    const Offset first = cells.starts[pixel], end = cells.starts[pixel + 1];
    scene.with_mode([&](DrawMode mode) {
        for (Offset i = end; i > first; i--) {
            const size_t circle = keys[i - 1] & ((uint64_t{1} << circle_bits) - 1);
            painter.paint(scene, prepared_circle(scene, circle, mode), mode);
        }
    });
    painter.finish(scene);
}

class PixelLists : public BinnedRenderer {
    cub::DoubleBuffer<uint64_t> keys;
    CubScratch sort_space;

    bool sort(Error *error) {
        const auto bits = static_cast<int>(circle_bits() + bits_to_index(cells.count));
        return cuda_ok(cub::DeviceRadixSort::SortKeys(sort_space.memory, sort_space.bytes, keys,
                                                      pairs, 0, bits, queue),
                       "sorting with CUB", error);
    }

    bool set_up(Error *error) override {
        if (!set_up_cells<1>(error))
            return false;
        return (on_device(keys.d_buffers[0], pairs, error) &&
                on_device(keys.d_buffers[1], pairs, error) && sort(error) &&
                on_device(sort_space.memory, sort_space.bytes, error)) ||
               error_prefix(error, "its lists of %llu keys need two buffers", pairs);
    }

    bool launch(Error *error) override {
        if (!make_lists<1>(keys.Current(), error) || !sort(error))
            return false;
        blend_lists<<<blocks_for_threads(cells.count), BLOCK_THREADS, 0, queue>>>(
            scene, cells, circle_bits(), keys.Current());
        return launched(error);
    }
};

} // namespace

DEFINE_WORKLOAD(pixel_lists_open, PixelLists)
