// The stages that draw one window of spheres. Each is a PoolTask whose context is a SphereJob.
//
// Threads share a slab's chunks, to sort their spheres into strips of the window, and then they
// share the strips.
#pragma once

#include "kernels/core/frame.h"
#include "kernels/core/image.h"
#include "kernels/core/sphere_surface.h"

enum {
    // A cell is a vector wide, and knows its farthest depth, by which most spheres are passed over.
    DEPTH_CELL_COLUMNS = 8,
    DEPTH_CELL_ROWS = 4,
    SPHERE_STRIP_ROWS = 32,
    MOST_SPHERE_STRIPS = 256,
    MOST_SPHERE_WINDOW_SIDE = MOST_SPHERE_STRIPS * SPHERE_STRIP_ROWS,
    CHUNK_SPHERES = 4096,
    LIGHT_COLUMNS = 64, // pixels that are lit at a time
};

// A sphere as a strip sees it. The box is counted from the widened window's corner.
typedef struct {
    int16_t left, top, right, bottom;
    float front;
    uint32_t index; // in the slab
} StripEntry;

// A sphere is listed in both its strips, or else in one list that every strip reads. Translucent
// ones are all in that, so that they keep their order.
enum { SHARED_LIST = MOST_SPHERE_STRIPS };
typedef struct {
    Disc discs[CHUNK_SPHERES];
    Color colors[CHUNK_SPHERES];
    StripEntry entries[2 * CHUNK_SPHERES];
    uint16_t starts[SHARED_LIST + 2];
} SphereChunk;

typedef struct {
    const Frame *frame;
    OcclusionTaps taps;
    float closed_below;

    PixelBox window, widened;
    // The planes have `rows` of `stride` samples each, which cover `widened` in whole strips.
    size_t stride, rows;
    float *depths;          // [PIXEL_SAMPLES][rows][stride]
    uint32_t *words, *lits; // the same
    float *tap_sums;        // the same, blurred across; NULL where there is no blur
    float *cell_depths;     // the farthest in each
    float *translucent;     // [rows][red, green, blue, alpha][stride], or NULL
    Image pixels;           // from the window's corner

    Slab slab;
    bool draws_opaque; // or else translucent spheres
    SphereChunk *chunks;
} SphereJob;

PoolTask spheres_clear_strip;
PoolTask spheres_bin_chunk;
PoolTask spheres_draw_strip;
PoolTask spheres_blend_strip;
// A task is a row of the window, or one that the blur reaches.
PoolTask spheres_tap_row;
// A task is a row of the window.
PoolTask spheres_finish_row;

SHARED_INLINE size_t sample_index(const SphereJob *job, int sample, int32_t column, int32_t row) {
    return ((size_t)sample * job->rows + (size_t)row) * job->stride + (size_t)column;
}

SHARED_INLINE float *cell_depth(const SphereJob *job, int32_t cell_column, int32_t cell_row) {
    return job->cell_depths + (size_t)cell_row * (job->stride / DEPTH_CELL_COLUMNS) +
           (size_t)cell_column;
}

SHARED_INLINE Sphere slab_sphere(const SphereJob *job, uint32_t index) {
    return sphere_of_disc(&job->frame->canvas, job->frame->spheres,
                          job->chunks[index / CHUNK_SPHERES].discs[index % CHUNK_SPHERES]);
}

SHARED_INLINE Color slab_color(const SphereJob *job, uint32_t index) {
    return job->chunks[index / CHUNK_SPHERES].colors[index % CHUNK_SPHERES];
}

// Cuts an entry's box to a strip. False where nothing is left.
SHARED_INLINE bool entry_cut_to_strip(StripEntry *entry, size_t strip) {
    const int top = (int)strip * SPHERE_STRIP_ROWS;
    entry->top = (int16_t)MAX_OF(entry->top, top);
    entry->bottom = (int16_t)MIN_OF(entry->bottom, top + SPHERE_STRIP_ROWS);
    return entry->top < entry->bottom;
}
