// Lit spheres on the CPU. docs/renderer.md has the design.
#pragma once

#include "kernels/core/band.h"
#include "kernels/core/frame.h"

// Kept from frame to frame, so that its pages stay mapped. Zeroed, it holds nothing.
typedef struct {
    uint8_t *bytes;
    size_t size;
} SphereMemory;

// As Backend.draw(), for a prepared frame of spheres, in at most `limit` bytes.
bool spheres_draw_band(SphereMemory *memory, size_t limit, Pool *pool, bool exact,
                       const Frame *frame, uint32_t first_row, Band *band, Error *error) MUST_CHECK;

void sphere_memory_release(SphereMemory *memory);
