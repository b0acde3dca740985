// Hands back the rows that a renderer has drawn as deflated strips, with two launches and one wait.
#pragma once

#include "kernels/cuda/png/strips.cuh"
#include "kernels/cuda/renderer.cuh"

// Starts out zeroed, and must be zeroed again when the renderer draws other rows.
struct PngEncoder {
    StripJob deflated; // what the device's scratch memory holds
};

// The renderer may compress, and holds the rows from `top` to `bottom`. They take in the strip
// that starts at `first_row`, and any row above that. The band points into `host`.
MUST_CHECK bool png_encoder_download(PngEncoder &encoder, const GpuRenderer &renderer,
                                     const Canvas &canvas, uint32_t top, uint32_t bottom,
                                     uint32_t first_row, Buffer<Memory::PINNED> &host, Band *band,
                                     Error *error);
