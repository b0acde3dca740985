// How a frame is cut up so that it fits a memory budget, and where its buffers lie in one block.
#pragma once

#include "kernels/core/image.h"
#include "kernels/cuda/stages.cuh"

struct DeviceLayout {
    size_t slab_capacity;    // circles
    uint32_t band_rows;      // rows of finished pixels that the device holds
    uint32_t window_columns; // columns drawn at a time; fewer than all only under a tiny budget
    uint32_t stride;

    // Byte offsets.
    size_t discs, colors, bins, open_bins, crowded, density, pixels, tile_statuses, unfinished;
    size_t strips, strips_bytes; // the PNG encoder's scratch memory
    size_t bytes;
};

// `budget` is at least BACKEND_LEAST_MEMORY, in which any frame fits.
DeviceLayout layout_for(const Frame *frame, size_t budget, bool may_compress);

// The squares of a window that are each binned by themselves, in reading order.
struct Regions {
    PixelBox window;
    int32_t side;
    unsigned across, count;

    PixelBox box(unsigned region) const;
};

constexpr unsigned MOST_REGIONS =
    DIVIDE_UP(IMAGE_MAX_SIDE, REGION) * DIVIDE_UP(IMAGE_MAX_SIDE, REGION);

Regions regions_for(uint64_t circles, PixelBox window);

// Chooses how to bin `count` circles over a region, within the bytes that the layout set aside.
DeviceBins bins_for(uint32_t count, bool is_last, PixelBox window, uint8_t *memory);
