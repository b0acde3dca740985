// The GPU renderer proper: it queues the kernels for a band, slab after slab from the front.
// How circles reach the device, and pixels leave it, is its user's business.
#pragma once

#include "kernels/backend.h"
#include "kernels/cuda/buffer.cuh"
#include "kernels/cuda/layout.cuh"

struct Renderer {
    int device;
    bool exact;
    bool can_overlap;
    size_t budget;
    cudaStream_t stream;
    Buffer<Memory::DEVICE> memory;
    Layout layout; // of the frame last prepared
};

struct CircleSupply {
    // Has a slab's circles on the device for the work that is queued next.
    bool (*fetch)(void *context, const Frame *frame, Slab slab, Circles *circles, Error *error);
    void *context;
    // Whether to wait for each slab, and learn if the next is hidden before paying to fetch it.
    bool is_costly;
};

// Starts from a zeroed Renderer, which renderer_close() accepts whether or not this succeeds.
MUST_CHECK bool renderer_open(Renderer &renderer, const BackendOptions *options, Error *error);
void renderer_close(Renderer &renderer);

// Lays out memory for a frame. Where the GPU has less free than the budget, it makes do with less.
MUST_CHECK bool renderer_prepare(Renderer &renderer, const Frame *frame, Error *error);

// Queues rows [first_row, first_row + rows), at most layout.band_rows, into layout.pixels.
MUST_CHECK bool renderer_draw(Renderer &renderer, const Frame *frame, uint32_t first_row,
                              uint32_t rows, CircleSupply supply, Error *error);

// Copies rows of the band, counted from its first, to `host`, and waits for them.
MUST_CHECK bool renderer_download(Renderer &renderer, const Frame *frame, uint32_t first_row,
                                  uint32_t rows, Buffer<Memory::PINNED> &host, Image *image,
                                  Error *error);
