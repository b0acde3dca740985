// Paints one tile's circles, front to back, a block at a time.
#pragma once

#include "kernels/core/ink.h"
#include "kernels/cpu/isa/blocks.h"

// Canvas coordinates in a tile.
typedef struct {
    // Of the pixels in any block of each column of blocks, and of each row.
    _Alignas(VECTOR_ALIGNMENT) float x[TILE_BLOCKS_ACROSS][BLOCK_PIXELS];
    float y[TILE_BLOCKS_ACROSS][BLOCK_PIXELS];
    // Of the outermost pixels of each block.
    float least_x[TILE_BLOCKS], most_x[TILE_BLOCKS], least_y[TILE_BLOCKS], most_y[TILE_BLOCKS];
} Places;

// Pass this by value with constant `blend` and `technique`, and the branches on them vanish.
typedef struct {
    Blend blend;
    Technique technique;
    float closed_below;
    const Places *places;
    void *sums;
} Easel;

// Strokes of small circles, waiting to be painted in order.
typedef struct {
    const Circle *circles[QUEUE_STROKES + QUEUE_MOST_BLOCKS];
    uint32_t blocks[QUEUE_STROKES + QUEUE_MOST_BLOCKS];
} Queue;

static void find_places(Canvas canvas, PixelBox box, Places *restrict places) {
    for (int line = 0; line < TILE_BLOCKS_ACROSS; line++)
        for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++) {
            const int32_t offset = line * BLOCK_SIDE;
            places->x[line][pixel] =
                canvas_column_x(&canvas, box.left + offset + pixel % BLOCK_SIDE);
            places->y[line][pixel] = canvas_row_y(&canvas, box.top + offset + pixel / BLOCK_SIDE);
        }
    for (int block = 0; block < TILE_BLOCKS; block++) {
        const int32_t column = box.left + block % TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        const int32_t row = box.top + block / TILE_BLOCKS_ACROSS * BLOCK_SIDE;
        places->least_x[block] = canvas_column_x(&canvas, column);
        places->most_x[block] = canvas_column_x(&canvas, column + BLOCK_SIDE - 1);
        places->least_y[block] = canvas_row_y(&canvas, row + BLOCK_SIDE - 1);
        places->most_y[block] = canvas_row_y(&canvas, row);
    }
}

LANES_INLINE Brush brush_of(const Circle *circle) {
    return (Brush){circle->disc.x, circle->disc.y, circle->disc.radius, circle->disc.radius_rest};
}

// Returns a bit for each of the vector's pixels that is open still.
LANES_INLINE unsigned blend_stroke(Easel easel, size_t block, int at, Stroke stroke) {
    if (easel.blend == BLEND_OVER) {
        OverBlock *sums = (OverBlock *)easel.sums + block;
        const Pixels before = pixels_load(sums, at);
        const Pixels after =
            pixels_paint_behind(before, pixels_open(before, easel.closed_below), stroke);
        pixels_store(sums, at, after);
        return lane_mask_bits(pixels_open(after, easel.closed_below));
    }
    const Ink ink = ink_of_stroke(stroke);
    if (easel.blend == BLEND_ADD) {
        AddBlock *sums = (AddBlock *)easel.sums + block;
        lanes_add_to_sums(sums->red + at, ink.red);
        lanes_add_to_sums(sums->green + at, ink.green);
        lanes_add_to_sums(sums->blue + at, ink.blue);
        lanes_add_to_sums(sums->alpha + at, ink.alpha);
    } else {
        lanes_add_to_sums(((DensityBlock *)easel.sums)[block].ink + at, ink.alpha);
    }
    return 1;
}

// Returns the block, as a set, if it is now closed.
LANES_INLINE BlockSet paint_block(Easel easel, Brush brush, Color color, size_t block) {
    const float *x = easel.places->x[block % TILE_BLOCKS_ACROSS];
    const float *y = easel.places->y[block / TILE_BLOCKS_ACROSS];
    unsigned open = 0;
    UNROLLED
    for (int at = 0; at < BLOCK_PIXELS; at += LANE_COUNT) {
        const Stroke stroke =
            brush_stroke(brush, color, lanes_load(x), lanes_load(y + at), easel.technique);
        open |= blend_stroke(easel, block, at, stroke);
    }
    return (BlockSet)(open == 0) << block;
}

// The blocks that a circle inks, found by trying the point of each that is nearest its centre.
// That misses none, because coverage never grows with distance, rounded or not.
LANES_INLINE BlockSet blocks_inked(Easel easel, Brush brush) {
    const Places *places = easel.places;
    const Color opaque = {0, 0, 0, 1};
    easel.technique.shading = SHADING_FLAT;
    BlockSet missed = 0;
    UNROLLED
    for (int at = 0; at < TILE_BLOCKS; at += LANE_COUNT) {
        const Lanes x = lanes_min(lanes_max(lanes_all(brush.x), lanes_load(places->least_x + at)),
                                  lanes_load(places->most_x + at));
        const Lanes y = lanes_min(lanes_max(lanes_all(brush.y), lanes_load(places->least_y + at)),
                                  lanes_load(places->most_y + at));
        const Stroke stroke = brush_stroke(brush, opaque, x, y, easel.technique);
        const LaneMask bare = lanes_at_most(lanes_keep(stroke.reached, stroke.alpha), lanes_all(0));
        missed |= (BlockSet)lane_mask_bits(bare) << at;
    }
    return ~missed;
}

LANES_INLINE BlockSet paint_blocks(Easel easel, Brush brush, Color color, BlockSet blocks) {
    BlockSet closed = 0;
    for (; blocks != 0; blocks &= blocks - 1)
        closed |= paint_block(easel, brush, color, (size_t)__builtin_ctzll(blocks));
    return closed;
}

// Returns the blocks that closed.
LANES_INLINE BlockSet paint_large(Easel easel, const Circle *circle, BlockSet blocks) {
    const Brush brush = brush_of(circle);
    // The same tests as brush_stroke() makes, so that the compiler drops them from the usual loop.
    const bool is_tiny = easel.technique.edges == EDGES_SMOOTH && brush.radius < TINY_RADIUS;
    if (brush.radius > easel.technique.giant_radius || is_tiny)
        return paint_blocks(easel, brush, circle->color, blocks);
    return paint_blocks(easel, brush, circle->color, blocks & blocks_inked(easel, brush));
}

LANES_INLINE BlockSet paint_queue(Easel easel, const Queue *queue, size_t length) {
    BlockSet closed = 0;
    for (size_t i = 0; i < length; i++) {
        const Circle *circle = queue->circles[i];
        closed |= paint_block(easel, brush_of(circle), circle->color, queue->blocks[i]);
    }
    return closed;
}

// Writes four strokes whatever the number of blocks, which beats guessing that number. Returns the
// blocks that are left.
LANES_INLINE BlockSet queue_four(Queue *queue, size_t at, const Circle *circle, BlockSet blocks) {
    UNROLLED
    for (size_t i = at; i < at + 4; i++, blocks &= blocks - 1) {
        queue->circles[i] = circle;
        queue->blocks[i] = (uint32_t)__builtin_ctzll(blocks | UINT64_C(1) << (TILE_BLOCKS - 1));
    }
    return blocks;
}

LANES_INLINE BlockSet paint_as(const TileJob *job, Easel easel, BlockSet open) {
    const BlockSet may_close = job->exact ? 0 : ~(BlockSet)0;
    Queue queue;
    size_t queued = 0;
    for (const Chunk *chunk = job->chunks; chunk < job->chunks + job->chunk_count; chunk++) {
        const Circle *circles = chunk->circles;
        const Entry *end = chunk->entries + chunk->starts[job->bin + 1];
        for (const Entry *entry = chunk->entries + chunk->starts[job->bin]; entry < end; entry++) {
            const Circle *circle = circles + (*entry >> ENTRY_BOX_BITS);
            const BlockSet blocks = entry_blocks(*entry) & open;
            const size_t count = (size_t)__builtin_popcountll(blocks);
            if (count <= QUEUE_MOST_BLOCKS) {
                __builtin_prefetch(circle);
                const BlockSet more = queue_four(&queue, queued, circle, blocks);
                if (more != 0)
                    queue_four(&queue, queued + 4, circle, more);
                queued += count;
                if (queued < QUEUE_STROKES)
                    continue;
            }
            BlockSet closed = paint_queue(easel, &queue, queued);
            queued = 0;
            if (count > QUEUE_MOST_BLOCKS)
                closed |= paint_large(easel, circle, blocks);
            open &= ~(closed & may_close);
            if (open == 0)
                return 0;
        }
    }
    return open & ~(paint_queue(easel, &queue, queued) & may_close);
}

LANES_INLINE BlockSet paint_by_shading(const TileJob *job, Easel easel, BlockSet open) {
    easel.technique.shading = SHADING_FLAT;
    if (job->shading == SHADING_FLAT)
        return paint_as(job, easel, open);
    easel.technique.shading = SHADING_SNOW;
    return paint_as(job, easel, open);
}

LANES_INLINE BlockSet paint_by_edges(const TileJob *job, Easel easel, BlockSet open) {
    easel.technique.edges = EDGES_SMOOTH;
    if (job->frame->canvas.edges == EDGES_SMOOTH)
        return paint_by_shading(job, easel, open);
    easel.technique.edges = EDGES_HARD;
    return paint_by_shading(job, easel, open);
}

static BlockSet paint(const TileJob *job, BlockSet open) {
    const Canvas *canvas = &job->frame->canvas;
    Places places;
    find_places(*canvas, job->box, &places);
    Easel easel = {.blend = BLEND_OVER,
                   .technique.giant_radius = canvas->giant_radius,
                   .closed_below = job->exact ? CLOSED_BELOW_EXACT : CLOSED_BELOW,
                   .places = &places,
                   .sums = job->sums};
    if (canvas->blend == BLEND_OVER)
        return paint_by_edges(job, easel, open);
    easel.blend = BLEND_ADD;
    if (canvas->blend == BLEND_ADD)
        return paint_by_edges(job, easel, open);
    easel.blend = BLEND_DENSITY;
    return paint_by_edges(job, easel, open);
}
