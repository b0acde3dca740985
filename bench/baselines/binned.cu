#include "bench/baselines/binned.cuh"

#include <cub/device/device_scan.cuh>

constexpr double CELLS_PER_THREAD = 4;
constexpr unsigned MOST_SHARE_BITS = 16;
constexpr unsigned MOST_THREAD_BITS = 38; // of 2^30 blocks, which a launch can hold

// So that a few large circles fill the GPU as well as many small ones do.
static unsigned choose_share_bits(const Scene &scene, const Disc *discs, uint32_t side) {
    double pixels = 0;
    for (size_t i = 0; i < scene.count; i++) {
        const PixelBox box = disc_box(&scene.canvas, discs[i], scene.whole());
        pixels += static_cast<double>(box.right - box.left + side - 1) *
                  (box.bottom - box.top + side - 1);
    }
    const double cells_per_circle = pixels / (side * side) / MAX_OF(scene.count, 1);
    const unsigned most = MIN_OF(MOST_THREAD_BITS - bits_to_index(scene.count), MOST_SHARE_BITS);
    return MIN_OF(bits_to_index(static_cast<size_t>(cells_per_circle / CELLS_PER_THREAD)), most);
}

bool BinnedRenderer::allocate_cells(uint32_t side, Error *error) {
    const dim3 grid = tile_grid(side);
    cells.across = grid.x;
    cells.count = static_cast<size_t>(grid.x) * grid.y;
    cells.share_bits = choose_share_bits(scene, host_discs, side);
    return on_device(cells.tallies, cells.count + 1, error) &&
           on_device(cells.starts, cells.count + 1, error) && scan(error) &&
           on_device(scan_space.memory, scan_space.bytes, error);
}

bool BinnedRenderer::scan(Error *error) {
    return cuda_ok(cub::DeviceScan::ExclusiveSum(scan_space.memory, scan_space.bytes, cells.tallies,
                                                 cells.starts,
                                                 static_cast<uint32_t>(cells.count + 1), queue),
                   "scanning with CUB", error);
}
