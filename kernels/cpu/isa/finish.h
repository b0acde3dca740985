// Lays a tile's sums over the background and rounds them to 8-bit pixels.
#pragma once

#include "kernels/core/ink.h"
#include "kernels/cpu/isa/blocks.h"

// A row of a block is stored as 16 bytes, of which RGB keeps 12.
enum { BLOCK_ROW_BYTES = BLOCK_SIDE * 4, TILE_ROW_BYTES = TILE_SIDE * 4 };

LANES_INLINE void block_set_color(OverBlock *block, int pixel, Color premultiplied) {
    block->red[pixel] = premultiplied.red;
    block->green[pixel] = premultiplied.green;
    block->blue[pixel] = premultiplied.blue;
    block->clear[pixel] = 1 - premultiplied.alpha; // as pixels_of_color() has it
}

LANES_INLINE Lanes lanes_of_sums(const uint64_t *sums) {
    Lanes lanes = lanes_all(0);
    UNROLLED
    for (int lane = 0; lane < LANE_COUNT; lane++)
        lanes[lane] = (float)(int64_t)sum_of_lane(sums, lane); // no sum reaches 2^63
    return lanes;
}

LANES_INLINE Pixels density_pixels(const DensityMap *map, const uint64_t *ink, Color no_ink) {
    uint64_t any = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        any |= ink[lane];
    if (any == 0)
        return pixels_of_color(no_ink);
    OverBlock colors;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        block_set_color(&colors, lane, density_color(map, sum_of_lane(ink, lane)));
    return pixels_load(&colors, 0);
}

LANES_INLINE Pixels mean_pixels(const DensityMap *map, const AddBlock *block, int at) {
    OverBlock colors;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const InkSums sums = {
            sum_of_lane(block->red + at, lane), sum_of_lane(block->green + at, lane),
            sum_of_lane(block->blue + at, lane), sum_of_lane(block->alpha + at, lane)};
        block_set_color(&colors, lane, mean_color(map, sums));
    }
    return pixels_load(&colors, 0);
}

typedef struct {
    Blend blend;
    bool has_alpha;
    const void *sums;
    const DensityMap *density;
    Color no_ink;
} FinishInput;

LANES_INLINE Levels levels_at(FinishInput input, int block, int at, Pixels background) {
    if (input.blend == BLEND_ADD) {
        const AddBlock *sums = (const AddBlock *)input.sums + block;
        const Ink ink = {lanes_of_sums(sums->red + at), lanes_of_sums(sums->green + at),
                         lanes_of_sums(sums->blue + at), lanes_of_sums(sums->alpha + at)};
        return added_finish(ink, background, input.has_alpha);
    }
    if (input.blend == BLEND_MEAN)
        return pixels_finish(mean_pixels(input.density, (const AddBlock *)input.sums + block, at),
                             background, input.has_alpha);
    const Pixels pixels =
        input.blend == BLEND_OVER
            ? pixels_load((const OverBlock *)input.sums + block, at)
            : density_pixels(input.density, ((const DensityBlock *)input.sums)[block].ink + at,
                             input.no_ink);
    return pixels_finish(pixels, background, input.has_alpha);
}

// Stores a vector's pixels, which are one or more rows of a block.
LANES_INLINE void store_levels(Levels levels, bool has_alpha, uint8_t *corner) {
    const LaneWords rgb = lanes_truncate(levels.red) | lanes_truncate(levels.green) << 8 |
                          lanes_truncate(levels.blue) << 16;
    const LaneWords bytes =
        has_alpha ? rgb | lanes_truncate(levels.alpha) << 24 : words_drop_alpha(rgb);
    UNROLLED
    for (size_t row = 0; row < LANE_COUNT / BLOCK_SIDE; row++)
        memcpy(corner + row * TILE_ROW_BYTES, (const uint8_t *)&bytes + row * BLOCK_ROW_BYTES,
               BLOCK_ROW_BYTES);
}

LANES_INLINE void finish_block_row(FinishInput input, const Canvas *canvas, int32_t top, int line,
                                   uint8_t *rows) {
    OverBlock backgrounds;
    for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++)
        block_set_color(&backgrounds, pixel, background_of_row(canvas, top + pixel / BLOCK_SIDE));
    const size_t block_bytes = (size_t)BLOCK_SIDE * (input.has_alpha ? 4 : 3);
    for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT) {
        const Pixels background = pixels_load(&backgrounds, at);
        uint8_t *corner = rows + (size_t)at / BLOCK_SIDE * TILE_ROW_BYTES;
        for (int column = 0; column < TILE_BLOCKS_ACROSS; column++, corner += block_bytes)
            store_levels(levels_at(input, line * TILE_BLOCKS_ACROSS + column, at, background),
                         input.has_alpha, corner);
    }
}

LANES_INLINE void copy_row(uint8_t *to, const uint8_t *from, size_t bytes) {
    enum { RGB_ROW_BYTES = TILE_SIDE * 3 };
    if (bytes == RGB_ROW_BYTES) // a constant size is copied inline
        memcpy(to, from, RGB_ROW_BYTES);
    else
        memcpy(to, from, bytes);
}

SPECIALISED void finish_as(const TileJob *job, Blend blend, uint8_t *corner, size_t stride) {
    const Canvas canvas = job->frame->canvas;
    const PixelBox box = job->box;
    const size_t channels = canvas_channels(&canvas);
    FinishInput input = {blend, channels == 4, job->sums, job->frame->density, {0, 0, 0, 0}};
    if (blend == BLEND_DENSITY)
        input.no_ink = density_color(input.density, 0);

    _Alignas(VECTOR_ALIGNMENT) uint8_t rows[TILE_SIDE][TILE_ROW_BYTES];
    for (int row = 0; row < box.bottom - box.top; row += BLOCK_SIDE)
        finish_block_row(input, &canvas, box.top + row, row / BLOCK_SIDE, rows[row]);
    for (int row = 0; row < box.bottom - box.top; row++, corner += stride)
        copy_row(corner, rows[row], (size_t)(box.right - box.left) * channels);
}

static void finish(const TileJob *job, uint8_t *corner, size_t stride) {
    const Blend blend = job->frame->canvas.blend;
    if (blend == BLEND_OVER)
        finish_as(job, BLEND_OVER, corner, stride);
    else if (blend == BLEND_ADD)
        finish_as(job, BLEND_ADD, corner, stride);
    else if (blend == BLEND_MEAN)
        finish_as(job, BLEND_MEAN, corner, stride);
    else
        finish_as(job, BLEND_DENSITY, corner, stride);
}
