// Finds the blocks and tiles under each of a group of circles. The loop has no branches and a
// fixed length, so that the compiler vectorises it.
#pragma once

#include "kernels/core/shade.h"
#include "kernels/cpu/isa.h"

LANES_INLINE void locate_as(Canvas canvas, DrawMode mode, TileGrid grid, const Disc *restrict discs,
                            GroupBoxes *restrict found) {
    enum { ACROSS = TILE_BLOCKS_ACROSS };
    canvas.edges = mode.edges;
    float least_sides[CIRCLES_PER_GROUP];
    for (int i = 0; i < CIRCLES_PER_GROUP; i++) {
        const Disc disc = {discs[i].x, discs[i].y, discs[i].radius, discs[i].radius_rest};
        const PixelBox box = disc_box(&canvas, disc, grid.open_box);
        const uint32_t left = (uint32_t)(box.left - grid.window.left) / BLOCK_SIDE;
        const uint32_t right = (uint32_t)(box.right - 1 - grid.window.left) / BLOCK_SIDE;
        const uint32_t top = (uint32_t)(box.top - grid.window.top) / BLOCK_SIDE;
        const uint32_t bottom = (uint32_t)(box.bottom - 1 - grid.window.top) / BLOCK_SIDE;
        const uint32_t borders =
            (right / ACROSS - left / ACROSS) | (bottom / ACROSS - top / ACROSS);
        const uint32_t several = borders == 1 ? NEIGHBOURING_TILES : MANY_TILES;
        found->tile[i] = borders == 0 ? top / ACROSS * grid.columns + left / ACROSS : several;
        least_sides[CIRCLES_PER_GROUP - 1 - i] =
            (float)MIN_OF(box.right - box.left, box.bottom - box.top);
        found->entry[i] = entry_make(0, span_make(top % ACROSS, bottom % ACROSS),
                                     span_make(left % ACROSS, right % ACROSS));
        found->left[i] = left;
        found->right[i] = right;
        found->top[i] = top;
        found->bottom[i] = bottom;
        found->extra[i] = disc_prepare(disc, mode).extra;
    }
    found->inside = 0;
    for (int at = 0; at < CIRCLES_PER_GROUP; at += LANE_COUNT) {
        const LaneMask inside = lanes_at_most(lanes_all(1), lanes_load(least_sides + at));
        found->inside |= (uint64_t)lane_mask_bits(inside) << at;
    }
}

static void locate(const Canvas *canvas, Shading shading, const TileGrid *grid,
                   const Disc *restrict discs, GroupBoxes *restrict found) {
    const float giant = canvas->giant_radius;
    if (canvas->edges == EDGES_SMOOTH) // every shading then prepares its discs alike
        locate_as(*canvas, (DrawMode){EDGES_SMOOTH, SHADING_FLAT, giant, NULL}, *grid, discs,
                  found);
#define LOCATE_IF_CHOSEN(id, ...)                                                                  \
    if (canvas->edges == EDGES_HARD && shading == (id))                                            \
        locate_as(*canvas, (DrawMode){EDGES_HARD, id, giant, NULL}, *grid, discs, found);
    SHADINGS(LOCATE_IF_CHOSEN)
}
