// Paints a frame's overlay on the rows that a renderer has drawn, with one launch and no wait.
#pragma once

#include "kernels/cuda/renderer.cuh"

// The device's copies of the parts that were last painted. Starts out zeroed.
struct GpuOverlay {
    Buffer<Memory::DEVICE> memory[OVERLAY_PARTS];
    Overlay copy; // points into `memory`
};

// The renderer holds rows [first_row, first_row + rows). A part is sent only when it differs from
// the last one, and a frame without an overlay costs nothing.
MUST_CHECK bool gpu_overlay_paint(GpuOverlay &overlay, const GpuRenderer &renderer,
                                  const Frame *frame, uint32_t first_row, uint32_t rows,
                                  Error *error);

// Call it after renderer_close(), which waits for the device.
void gpu_overlay_release(GpuOverlay &overlay);
