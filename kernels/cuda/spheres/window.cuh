// Queues the kernels that draw one window of a frame of spheres.
#pragma once

#include "kernels/cuda/renderer.cuh"

// The most that a window may measure, so that its boxes fit in 16 bits and its areas in 31.
constexpr uint32_t MOST_SPHERE_WINDOW = 16384;

// What a window of so many pixels needs at DeviceLayout.unfinished. It also uses 8 bytes at
// DeviceLayout.bins for each circle of a slab.
size_t sphere_window_bytes(const Frame *frame, size_t columns, size_t rows);

MUST_CHECK bool draw_spheres(GpuRenderer &renderer, const Frame *frame, const DrawTarget &target,
                             CircleSupply supply, Error *error);
