// Circles on the device, and how kernels read them.
#pragma once

#include <cuda_runtime.h>

#include "kernels/core/canvas.h"

// Back to front.
struct DeviceCircles {
    const Disc *discs;
    const Color *colors;
    uint32_t count;
};

// The C types promise only 4-byte alignment, but their arrays on the device have 16.
__device__ inline Disc load_disc(const DeviceCircles &circles, uint32_t index) {
    const float4 disc = __ldg(reinterpret_cast<const float4 *>(circles.discs) + index);
    return {disc.x, disc.y, disc.z, disc.w};
}

__device__ inline Color load_color(const DeviceCircles &circles, uint32_t index) {
    const float4 color = __ldg(reinterpret_cast<const float4 *>(circles.colors) + index);
    return {color.x, color.y, color.z, color.w};
}
