// Queues the kernels that draw a band, slab after slab from the front. The caller puts the circles
// on the device, and takes the pixels from it.
#pragma once

#include "kernels/backend.h"
#include "kernels/cuda/buffer.cuh"
#include "kernels/cuda/layout.cuh"

struct GpuRenderer {
    int device;
    bool exact, may_compress;
    bool can_overlap;
    size_t budget;
    cudaStream_t stream;
    Buffer<Memory::DEVICE> memory;
    DeviceLayout layout; // of the frame last prepared
};

struct CircleSupply {
    // Puts a slab's circles on the device, in time for the work that is queued next.
    bool (*fetch)(void *context, const Frame *frame, Slab slab, DeviceCircles *circles,
                  Error *error);
    void *context;
    // Whether to wait now and then, and learn if the rest is hidden before paying to fetch it.
    bool is_costly;
};

// Starts from a zeroed GpuRenderer, which renderer_close() accepts whether or not this succeeds.
MUST_CHECK bool renderer_open(GpuRenderer &renderer, const BackendOptions *options, Error *error);
void renderer_close(GpuRenderer &renderer);

// Lays out memory for a frame. Where the GPU has less free than the budget, it lowers the budget.
MUST_CHECK bool renderer_prepare(GpuRenderer &renderer, const Frame *frame, Error *error);

// Queues rows [first_row, first_row + rows), at most layout.band_rows, into layout.pixels.
MUST_CHECK bool renderer_draw(GpuRenderer &renderer, const Frame *frame, uint32_t first_row,
                              uint32_t rows, CircleSupply supply, Error *error);

// Copies rows of the band, counted from its first, to `host`, and waits for them.
MUST_CHECK bool renderer_download(GpuRenderer &renderer, const Frame *frame, uint32_t first_row,
                                  uint32_t rows, Buffer<Memory::PINNED> &host, Image *image,
                                  Error *error);
